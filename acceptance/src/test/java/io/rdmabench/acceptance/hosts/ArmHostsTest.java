package io.rdmabench.acceptance.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.LongTest;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The ARM build under qemu-user, on a Debian 12 whose glibc is older than its Java needs. It shows
 * no speed.
 */
@LongTest
class ArmHostsTest {
  @BeforeAll
  static void up() {
    Hosts.command("up", "arm").run().ok();
  }

  @AfterAll
  static void down() {
    Hosts.command("down").run().ok();
  }

  @Test
  void anArmHostGetsItsOwnArchiveAndMeasuresBesideOthers() {
    Hosts.sh("login", "mv /shared/*-aarch64.tar.gz /shared/scratch/arm.tar.gz");
    Report without =
        Hosts.asUser("rdmabench", "inspect", "-o", "json", "--hosts", "host[3-4]").run().report();
    assertThat(without.phase()).isEqualTo(Phase.Error);
    assertThat(without.message()).contains("host4", "It is aarch64", "--archive");

    String spec = "tolerance: {bandwidth: 99%}, tests: [{messageSizes: [16Ki], verify: false}]";
    Report mixed =
        Hosts.command("on", "login", "rdmabench", "run", "-o", "json", "-f", Hosts.file(spec))
            .with(
                "--hosts",
                "host[3-4]",
                "--archive",
                "/shared/scratch/arm.tar.gz",
                "--peer-timeout",
                "5m")
            .run()
            .report();
    assertThat(mixed.phase()).as(mixed.message()).isEqualTo(Phase.Passed);
    assertThat(mixed.measurements())
        .map(each -> each.client().node())
        .containsExactlyInAnyOrder("host3", "host4");
    // The device's rate is 1 Gb/s, which no correct reading exceeds.
    assertThat(mixed.measurements())
        .allSatisfy(each -> assertThat(each.bandwidthGbps().mean()).isBetween(0.1, 1.01));

    // With the data moved and checked, a write's ping-pong polls memory as it would for a card.
    String program = "$HOME/.cache/rdmabench-releases/*/bin/rdmabench";
    Report latency =
        onArm(
                "PACED_MOVE_DATA=1 PACED_RTT_NS=20000 %s run write-lat --loopback -n 200 -o json"
                    .formatted(program))
            .report();
    assertThat(latency.phase()).as(latency.message()).isEqualTo(Phase.Passed);
    assertThat(latency.measurements())
        .singleElement()
        .extracting(Measurement::verified)
        .isEqualTo(true);

    // It starts programs too, which Java's own helper could not on this glibc.
    assertThat(onArm("getconf GNU_LIBC_VERSION").ok()).isEqualTo("glibc 2.36\n");
    Report storage = onArm(program + " run --directory /tmp -o json").report();
    assertThat(storage.message()).contains("fio: not found");
  }

  private static Command.Result onArm(String command) {
    return Hosts.command("on", "login", "ssh", "host4", command).run();
  }
}
