package io.rdmabench.acceptance.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.bench.Scorecard.Target;
import io.rdmabench.acceptance.subnet.FatTree;
import io.rdmabench.acceptance.subnet.SimulatedSubnet;
import io.rdmabench.model.json.Json;
import io.rdmabench.runner.subnet.SubnetProbe;
import io.rdmabench.runner.subnet.SubnetProbe.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What make bench runs: our discovery and ibnetdiscover by turns, on 40 switches in ibsim. */
@Tag("bench")
class DiscoveryBench {
  private static final Target TWICE =
      new Target("2 times ibnetdiscover or less", series -> series.ratio() <= 2);

  @Test
  void discoveryTakesAtMostTwiceAsLongAsIbnetdiscover(@TempDir Path folder) throws IOException {
    String fabric = fabric();
    String host =
        Pattern.compile("(?m)^(?:Ca|Hca)\\s+1 \"([^\"]+)\"(?!.*Aggregation)")
            .matcher(fabric)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    var card = new Scorecard("DIAGS");
    try (var subnet = SimulatedSubnet.managedFrom(host, folder, fabric)) {
      subnet.stopManager();
      for (int round = 0; round < Scorecard.ROUNDS; round++) {
        String dump;
        double theirs;
        try (var running = subnet.tool(host, "ibnetdiscover").start()) {
          long start = System.nanoTime();
          running.process().onExit().join();
          theirs = (System.nanoTime() - start) / 1e9;
          dump = running.out();
        }
        Timing discovery = time(subnet, host, "time-discovery");
        assertThat(discovery.nodes())
            .isEqualTo(dump.lines().filter(line -> line.matches("(Switch|Ca)\t.*")).count());
        Timing survey = time(subnet, host, "time-survey");
        card.add(
            "discovery of %d nodes, s".formatted(discovery.nodes()),
            TWICE,
            discovery.lastSeconds(),
            theirs);
        card.add("the same in a new JVM, s", Target.NONE, discovery.firstSeconds(), theirs);
        card.add("with tables and counters, s", Target.NONE, survey.lastSeconds());
        card.add("with tables and counters in a new JVM, s", Target.NONE, survey.firstSeconds());
      }
    }

    card.requireAllMet(
        "All is unpaced. A new JVM also loads and compiles the code; the other rows are of its"
            + " fifth run.");
  }

  private static Timing time(SimulatedSubnet subnet, String host, String mode) {
    return Json.read(subnet.on(host, SubnetProbe.command(mode)).run().ok(), Timing.class);
  }

  /** The dump of a real fabric if there is one, and otherwise as many switches and adapters. */
  private static String fabric() throws IOException {
    String dumps = System.getenv("RDMABENCH_TEST_FABRICS");
    if (dumps == null) {
      return new FatTree(9, 31, 19).text();
    }
    try (var dump =
        new GZIPInputStream(Files.newInputStream(Path.of(dumps, "ndr-ibnetdiscover.txt.gz")))) {
      return new String(dump.readAllBytes(), UTF_8);
    }
  }
}
