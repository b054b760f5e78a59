package io.rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.model.workload.ControlAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes that are told before any device is opened or any peer is called. */
class ArgumentsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rnu                                    | "rnu" is not a command                | run, serve
          run write-bw                           | what to measure against               | --peer HOST or --loopback
          run write-bw --loopback --peer 127.0.0.1 | what to measure against             | either
          run --loopback                         | what to measure:                      | -f FILE
          run write-bw 127.0.0.1 127.0.0.2       | "127.0.0.2" is one word too many      | --help
          run write-bw 127.0.0.1 --peer 127.0.0.2 | name the other host                  | Give one
          run ib_write_bw -p 1 127.0.0.1:2       | name the port                         | Give one
          run ib_write_bw -F -p 18516            | the line of perftest's server         | rdmabench serve --listen 0.0.0.0:18516
          run all-reduce --loopback              | crosses none                          | --hosts
          run all-to-all --loopback --hosts 127.0.0.1 | crosses none                     | --hosts
          run tcp-bw --loopback                  | never reaches the card                | --peer
          run write-bw --loopback --pattern ring | a pattern of its own                  | --pattern out
          run write-bw --loopback --reversed     | both directions                       | Leave it out
          run all-to-all --pattern ring          | has the pattern AllToAll                 | write-bw
          run write-bw --pattern star            | "star" is not a pattern               | all-pairs
          run write-bw --group-size 4            | --group-size is for                   | --pattern
          run latency-under-load --max-tail-ratio 0.5 | 0.5 is out of range              | Use 1 to
          run wirte-bw --loopback                | "wirte-bw" is not a test              | write
          run -f none.yaml --loopback            | no file none.yaml                     | Check the path
          run -f none.yaml --loopback -s 4K      | cannot go with -f                     | Put them in the file
          serve --report_gbits                   | --report_gbits is not an option       | --help
          run write-bw --loopback -o 16          | outstandingReads limits reads         | Remove it
          run write-bw --loopback -o json -s 64X | error: messageSizes: "64X"            | 64Ki
          run write-bw --loopback -q 0           | error: queuePairs: 0 is out of range  | 1 to 4096
          run write-bw --loopback -t many        | --tx-depth': "many"                   | whole number
          run write-bw --loopback --pkey zz      | --pkey': "zz"                         | whole number
          run write-bw --loopback -m 1500        | 1500                                  | 1024
          run write-bw --loopback -D 1 -n 5      | error: give duration or iterations    | not both
          run read-bw --loopback -c UC           | error: UC has no acknowledgements     | transport RC
          run write-bw --loopback --min-bandwidth 46 | error: minBandwidth: "46"         | 46Gb/s (bits) or 46GB/s (bytes)
          serve --listen 127.0.0.1:0 --max-memory 4  | 4 is out of range                 | 1Mi to 4096Gi
          resources --interval 9999h                 | 9999h is too long                 | The limit is 720h
          run write-bw --loopback --max-latency 2us  | matches nothing                   | measure Latency
          run write-bw --loopback --peer-timeout 5   | --peer-timeout: "5"               | 2s
          run write-bw --peer 127.0.0.1:99999    | "127.0.0.1:99999" is not an address   | gpu-2
          serve --listen 127.0.0.1:port          | "127.0.0.1:port" is not an address    | gpu-2
          validate                               | Missing                               | --file
          report                                 | Say which report                      | -f FILE
          report -f none.json                    | no file none.json                     | Check the path
          report x -o pdf                        | "pdf" is not a format                 | csv, junit, drain, zip
          report x --output-file none/x.html     | none/x.html cannot be written         | a folder that exists
          doctor -o html                         | "html" is not a format                | text, json
          doctor --kubeconfig /dev/null          | No cluster is chosen                  | --context
          --kubeconfig none doctor               | --kubeconfig: there is no file none   | Check the path
          rerun x --name New                     | "New" is not a name                   | lower-case
          cancel x --timeout 5                   | "5" is not a time                     | 2s
          import nccl                            | "nccl" is not a command               | cvs
          validate -f .                          | . cannot be read                      | YAML file
          """)
  void namesTheMistakeAndTheRemedy(String line, String mistake, String remedy) {
    Invocation.of(line.split(" ")).isRefused(mistake, remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          send-bw         | write-bw and read-bw, not send-bw
          write-lat       | write-bw and read-bw, not write-lat
          write-bw -c UC  | Leave -c out
          write-bw -b     | Leave -b out
          read-bw -R      | Leave -R out
          read-bw -q 1,8  | Give -q one count
          tcp-bw          | write-bw and read-bw, not tcp-bw
          all-to-all      | sends nothing by itself
          write-bw --reversed | Leave --reversed out
          -f none.yaml    | cannot go with -f
          """)
  void refusesWhatAPerftestServerCannotDo(String test, String remedy) {
    Invocation.of(("run --peer 127.0.0.1:0 --peer-timeout 2s --perftest " + test).split(" "))
        .isRefused("--perftest", remedy);
  }

  @ParameterizedTest
  @CsvSource({
    "gpu-2, gpu-2, 1",
    "gpu-2:7, gpu-2, 7",
    "192.0.2.7:7, 192.0.2.7, 7",
    "2001:db8::7, 2001:db8::7, 1",
    "[2001:db8::7]:7, 2001:db8::7, 7",
    "fe80::7%eth0, fe80::7%eth0, 1"
  })
  void readsAnAddressWithOrWithoutItsPort(String text, String host, int port) {
    assertThat(FlagValues.address(text, 1)).isEqualTo(new ControlAddress(host, port));
  }

  @Test
  void listsTheCommandsWhenGivenNone() {
    Invocation bare = Invocation.of();

    assertThat(bare.err()).contains("run", "serve", "validate", "Exit codes");
    assertThat(bare.exitCode()).isEqualTo(2);
  }
}
