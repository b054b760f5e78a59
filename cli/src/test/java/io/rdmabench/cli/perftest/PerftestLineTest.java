package io.rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.cli.Invocation;
import io.rdmabench.cli.Main;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.json.Json;
import io.rdmabench.runner.perftest.ServerFlags;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Model.OptionSpec;

class PerftestLineTest {
  private static final Map<String, OptionSpec> OURS =
      Main.commands().getSubcommands().get("run").getCommandSpec().optionsMap();
  private static final List<Port> PORTS =
      List.of(port("mlx5_0", "65535, 32773, 0"), port("mlx5_1", "65535, 32774"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ib_write_bw -d mlx5_0 -F --report_gbits -x 3 -q 4 --tclass=106 -p 18516 b | write-bw b -d=mlx5_0 -x=3 -q=4 --dscp=26 | ECN
          /usr/bin/ib_write_bw -bFq2 -x3 b --report_gbit       | write-bw b -b -q=2 -x=3 |
          ./ib_write_bw --use_rocm=0 -d rdma0 -a b             | write-bw b --use_rocm=0 -d=rdma0 -a |
          ib_read_bw --use_cuda 1 --size 8M --perform_warm_up b | read-bw b --use_cuda=1 --size=8M |
          --use_cuda write-bw -s=4K                            | write-bw --use_cuda -s=4K |
          ib_write_bw –d mlx5_0 –report_gbits —qp=2 b          | write-bw b -d=mlx5_0 --qp=2 |
          ib_write_bw -F -T 104 -R -x 3 -D 60 b                | write-bw b --dscp=26 -R -D=60 | -x 3 is left out
          ib_write_bw -R --tclass 104 b                        | write-bw b -R | only -T sets the class
          write-bw -R --tclass 0x68 -x 3                       | write-bw -R --dscp=26 -x=3 |
          ib_read_bw -o 16 -o json -f 2 -D 10 b                | read-bw b --outs=16 -o=json -D=10 |
          -f 2 --output json --loopback                        | -f=2 --output=json --loopback |
          -f - --peer b                                        | -f=- --peer=b |
          ib_write_bw -n 5000 -D 10 b                          | write-bw b -D=10 | -n 5000 is left out
          ib_write_bw -b -n 5000 b                             | write-bw b -b | -n 5000 is left out
          ib_write_bw -q 2 -D 5 -b --qp=4 -D 9 -b b            | write-bw b --qp=4 -D=9 -b |
          ib_write_bw -a -s 64 b                               | write-bw b -a | -s 64 is left out
          ib_write_bw -Q 100 -t 16 b                           | write-bw b -Q=16 -t=16 | lowered
          ib_send_bw -a -c UD -m 256 b                         | send-bw b -s=2,4,8,16,32,64,128,256 -c=UD -m=256 | ends at 256 B
          ib_atomic_lat -A CMP_AND_SWAP b                      | compare-swap-lat b |
          ib_write_lat --write_with_imm -r 512 -u 14 b         | write-with-immediate-lat b |
          ib_write_lat --disable_pcie_relaxed --pkey_index 0 b | write-lat b |
          ib_write_bw -d mlx5_1 --pkey_index=1 b               | write-bw b -d=mlx5_1 --pkey=0x8006 |
          ib_write_bw -w 11000 -y 0.5 b                        | write-bw b --min-bandwidth=11000MiB/s --min-message-rate=0.5M/s |
          ib_write_bw --limit_bw=90 --report_gbits b           | write-bw b --min-bandwidth=90Gb/s |
          ib_write_bw --rate_limit=25 b                        | write-bw b --rate-limit=25Gb/s | paces
          ib_write_bw --rate_limit 900 --rate_units p --rate_limit_type SW b | write-bw b --rate-limit=900/s | paces
          ib_write_bw --run_infinitely -D1 --data_validation b | write-bw b --burn-in=24h -D=1 --verify-every-message | 24 hours
          ib_write_bw --out_json --out_json_file=a.json b      | write-bw b -o=json --output-file=a.json | rdmabench's fields
          """)
  void becomesOurFlags(String given, String ours, @Nullable String note) {
    PerftestLine line = read(given);

    assertThat(line.refusal()).isNull();
    assertThat(line.arguments()).containsExactly(ours.split(" "));
    if (note == null) {
      assertThat(line.notes()).isEmpty();
    } else {
      assertThat(line.notes()).singleElement().asString().contains(note);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ib_write_lat --disable_pcie_relaxed --write_with_imm b | --disable_pcie_relaxed: Relaxed ordering
          ib_write_bw -u 20 b                     | -u 20: The timeout is always 14
          ib_send_bw -r 64 b                      | -r 64: A receive queue
          ib_write_bw --output=bandwidth b        | -o json
          ib_write_bw -c DC b                     | RC, UC, UD and TCP
          ib_write_bw --tclass 256 b              | from 0 to 255
          ib_write_bw --tclass -F b               | needs a value
          ib_write_bw --report_gbits=no b         | takes no value
          ib_write_bw --pkey_index 1 b            | several keys
          ib_write_bw -d mlx5_0 --pkey_index 2 b  | no key
          ib_write_bw --pkey_index 1 --hosts a,b  | --pkey 0x8001
          ib_read_bw --write_with_imm b           | goes with ib_write_bw
          ib_write_bw -R --bind_source_ip 192.0.2.1 b | --subnet
          ib_write_bw --perf b                    | --perf: Neither
          ib_write_bw -report_gbits b             | Did you mean --report_gbits?
          write-bw --peer-timout 5s               | Did you mean --peer-timeout?
          """)
  void refuses(String given, String why) {
    assertThat(read(given).refusal()).contains(why);
  }

  @Test
  void namesEveryFlagThatItCannotHonourAtOnce() {
    Invocation.of(
            "run ib_write_bw -FO --odp --mr_per_qp --disable_pcie_relaxed --nonsense 3 -q 2 127.0.0.1"
                .split(" "))
        .isRefused(
            "These 5 flags",
            "\n  -O: To load several ports",
            "\n  --odp, --mr_per_qp: The buffers",
            "\n  --disable_pcie_relaxed: Relaxed ordering",
            "\n  --nonsense: Neither");
  }

  @Test
  void keepsWhatAPerftestServerComparesWithItsOwnFlags() {
    PerftestLine line = read("ib_write_bw -p 18516 -D 10 -n 50 --report_gbits b");

    assertThat(line.peerPort()).isEqualTo(18516);
    assertThat(line.serverFlags()).isEqualTo(new ServerFlags(false, false, 10, null, true, false));
    assertThat(read("write-bw -D 100ms").serverFlags()).isEqualTo(ServerFlags.NONE);
  }

  @Test
  void theTableAgreesWithOurOwnFlags() {
    Set<String> withTwoMeanings = Set.of("-f", "--output", "--rate_limit", "--rate-limit");
    for (PerftestOption option : PerftestOptions.ALL) {
      for (String name : option.names()) {
        assertThat(PerftestOptions.named(name)).as(name).isSameAs(option);
        assertThat(OURS.containsKey(name))
            .as(name)
            .isEqualTo(option.kind() == PerftestOption.Kind.SAME || withTwoMeanings.contains(name));
      }
    }
  }

  private static PerftestLine read(String line) {
    return PerftestLine.read(List.of(line.split(" +")), OURS, () -> PORTS);
  }

  private static Port port(String device, String keys) {
    return Json.read(
        "{\"device\": \"%s\", \"port\": 1, \"partitionKeys\": [%s]}".formatted(device, keys),
        Port.class);
  }
}
