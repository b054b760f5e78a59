package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmabench.acceptance.Command;
import io.rdmabench.model.measurement.Measurement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** rdmabench run --perftest over Soft-RoCE, against the servers of Debian 12 and Debian 13. */
@Tag("lab")
class PerftestPeerTest {
  private static final String DEBIAN_12 = "/opt/perftest-debian12/bin/";
  private static final String DEBIAN_13 = "/usr/bin/";

  @ParameterizedTest
  @CsvSource({
    DEBIAN_12 + ", write, 1",
    DEBIAN_12 + ", read, 2",
    DEBIAN_13 + ", write, 2",
    DEBIAN_13 + ", read, 1"
  })
  void theServerEndsCleanlyAndPrintsOurFigures(String folder, String operation, int queuePairs) {
    try (Command.Running server =
        serve("%sib_%s_bw -q %d".formatted(folder, operation, queuePairs))) {
      long before =
          Lab.counter("node2", "rxe0", operation.equals("write") ? "rcvd_pkts" : "sent_pkts");
      Command.Result result = run(operation + "-bw", "-q", queuePairs);
      long packets =
          Lab.counter("node2", "rxe0", operation.equals("write") ? "rcvd_pkts" : "sent_pkts")
              - before;

      result.ok();
      Measurement measured = result.report().measurements().getFirst();
      assertThat(measured.messages()).isEqualTo(50L * queuePairs);
      assertThat(packets)
          .isGreaterThanOrEqualTo(measured.messages() * 65536 / measured.route().mtuBytes());
      String[] printed =
          server
              .finish(Lab.TIMEOUT)
              .ok()
              .lines()
              .map(line -> line.strip().split("\\s+"))
              .filter(row -> row[0].equals("65536"))
              .findFirst()
              .orElseThrow();
      assertThat(Long.parseLong(printed[1])).isEqualTo(measured.messages());
      assertThat(Double.parseDouble(printed[3]))
          .isCloseTo(measured.bandwidthGbps().mean() / 0.008388608, within(0.01));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {DEBIAN_12 + "ib_read_bw -s 1M", DEBIAN_13 + "ib_write_bw -s 64K"})
  void aServerOfAnotherOperationOrASmallerSizeIsNotHeldAgainstTheFabric(String command) {
    try (Command.Running server = serve(command)) {
      Command.Result result = run("write-bw", "-s", "1M");

      assertThat(result.report().message())
          .contains("took no write of 1 MiB", "On node2, run: ib_write_bw -s 1048576 -q 1");
      assertThat(result.exitCode()).isEqualTo(3);
      server.finish(Lab.TIMEOUT);
    }
  }

  /** The timeout ends a server that no client ever reached. */
  private static Command.Running serve(String command) {
    return Lab.on("node2", "sh", "-c", "timeout 120 %s -d rxe0".formatted(command)).start();
  }

  private static Command.Result run(Object... test) {
    return Lab.on(
            "node1",
            "rdmabench",
            "run",
            "-o",
            "json",
            "--perftest",
            "--peer",
            "node2",
            "-d",
            "rxe0",
            "-n",
            50)
        .with(test)
        .run();
  }
}
