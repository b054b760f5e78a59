package io.rdmabench.analysis.health;

import static java.util.stream.Collectors.counting;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.run.NodeSummaries;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Observations;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults whose repair takes more than a pass. NodeHealthTest has the others. */
class HealthUpdateTest {
  private static final String WRITES = "tests: [{messageSizes: [1Mi], queuePairs: [4]}]";

  private NodeHealth health = NodeHealth.UNKNOWN;

  @Test
  void aBondIsRepairedOnceItsMemberIsBack() {
    assertThat(faultsAfter(bonds(1, 2, 2))).containsExactly("LinkRateLow");
    assertThat(faultsAfter(bonds(1, 1, 1))).containsExactly("LinkRateLow");
    assertThat(faultsAfter(bonds(2, 2, 2))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"maxErrors: 0, 0", "maxErrors: 9, 1", "maxLoss: 50%, 1"})
  void aLimitThatWasExceededMustBeMet(String again, int faultsLeft) {
    assertThat(faultsAfter(counting("maxErrors: 0", 1))).containsExactly("AboveErrorMark");
    assertThat(faultsAfter(counting(again, 0))).hasSize(faultsLeft);
  }

  /** Of the node n0. */
  private List<String> faultsAfter(Simulation run) {
    Verdict verdict = run.run();
    var summaries = List.of(new NodeSummaries(run.plan, verdict).of("n0"));
    health =
        new HealthUpdate("run", run.now, run.plan, verdict, run.hosts, summaries)
            .applyTo(Map.of("n0", Json.read(Json.write(health), NodeHealth.class)))
            .get("n0");
    return health.faults().stream().map(ProvedFault::reason).toList();
  }

  private static Simulation counting(String expect, long errors) {
    var run = new Simulation("tests: [{expect: [{%s}]}]".formatted(expect), MadeUp.cluster(4, 1));
    run.observations =
        (self, _) -> {
          var rises = new TreeMap<String, Long>();
          if (errors > 0 && self.node().equals("n0")) {
            rises.put("symbol_error", errors);
          }
          return new Observations(new Counters(null, null, rises, new TreeMap<>()), null);
        };
    return run;
  }

  private static Simulation bonds(int... members) {
    return new Simulation(
        WRITES + "\nrails: [{match: {device: mlx5_0}}]",
        IntStream.range(0, members.length).mapToObj(i -> host(i, members[i])).toList());
  }

  private static Host host(int number, int members) {
    List<String> all = List.of("eth0", "eth1");
    var bond = new PortLink.Bond(all.subList(0, members), all.subList(members, 2), List.of());
    return MadeUp.host(
        "n" + number,
        MadeUp.roce(0, "10.0.0.%d/24".formatted(number + 1))
            .with(
                port ->
                    port.link = new PortLink(null, null, null, null, "bond0", null, null, bond)));
  }
}
