package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.cli.Main;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Experiment;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The named loads between run and serve, on the real mlx5 provider. The rates mean nothing. */
@Tag("programs")
class LoadsWithPeerTest {
  @Test
  void oneServerTakesEachLoad() {
    List<Report> reports =
        Mlx5Card.under(
                Command.mainOf(
                    BothEnds.class,
                    "all-reduce -s 8K -D 100ms --min-bandwidth 1Mb/s",
                    "burn-in -s 4K --burn-in 10s --min-bandwidth 1Mb/s",
                    "latency-under-load -D 100ms"))
            .env("RDMABENCH_TOKEN", "secret")
            .run()
            .ok()
            .lines()
            .map(line -> Json.read(line, Report.class))
            .toList();

    assertThat(reports).allSatisfy(report -> assertThat(report.problems()).isEmpty());
    assertThat(reports.get(0).measurements())
        .filteredOn(each -> each.allReduce() != null)
        .hasSize(2);
    assertThat(reports.get(1).measurements())
        .filteredOn(each -> !each.retest())
        .hasSizeGreaterThan(2)
        .allMatch(each -> each.settings().verifyEveryMessage());
    assertThat(reports.get(2).measurements())
        .filteredOn(each -> each.is(Experiment.Kind.UnderLoad))
        .hasSize(1);
  }

  /** Both ends in one process, since the stand-in card moves data only within one. */
  static final class BothEnds {
    private BothEnds() {}

    /** Runs each line against the same server, and prints its report as a line of JSON. */
    static void main(String[] lines) {
      var hint = new StringWriter();
      var log = new PrintWriter(System.err, true);
      Thread.ofPlatform()
          .daemon()
          .start(
              () -> Main.execute(new PrintWriter(hint), log, "serve", "--listen", "127.0.0.1:0"));
      await().atMost(Duration.ofMinutes(1)).until(() -> hint.toString().endsWith("\n"));
      String address = hint.toString().strip().replaceFirst(".* ", "");
      for (String line : lines) {
        var out = new StringWriter();
        Main.execute(
            new PrintWriter(out), log, "run %s -o json %s".formatted(line, address).split(" "));
        System.out.println(Json.write(Json.read(out.toString(), Report.class)));
      }
      System.exit(0);
    }
  }
}
