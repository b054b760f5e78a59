package io.rdmabench.analysis.experiment;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.failures;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static io.rdmabench.analysis.simulation.Verdicts.reasons;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.ModelFabric.Shape;
import io.rdmabench.analysis.simulation.Network;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fabrics whose flows share uplinks, with names that do not follow the racks unless it says so. */
class LeafSpineFabricsTest {

  private static Shape leafSpine(int nodes, int uplinks, boolean roce) {
    return new Shape(nodes, 2).leafSpine(8, uplinks).with(shape -> shape.roce = roce);
  }

  @ParameterizedTest
  @CsvSource({
    "8, true, false",
    "4, true, false",
    "4, true, true",
    "8, false, false",
    "4, false, true"
  })
  void aHealthyFabricPassesAndSaysThatItsFlowsCollide(int uplinks, boolean roce, boolean labelled) {
    Shape shape = leafSpine(128, uplinks, roce).with(each -> each.labelled = labelled);

    Verdict verdict = passed(new ModelFabric(shape, 1).simulation().run());

    assertThat(finding(verdict, "SharedBottleneck").message())
        .contains("fast alone and slow together", "links between the switches");
    assertThat(verdict.clearedNodes()).hasSize(128);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theSpineIsLoadedWhateverTheNodesAreCalled(boolean namesFollowRacks) {
    Shape shape = leafSpine(64, 1, false).with(each -> each.namesFollowRacks = namesFollowRacks);

    Verdict verdict = passed(new ModelFabric(shape, 1).simulation().run());

    assertThat(finding(verdict, "SpineLoaded").message())
        .containsPattern("With 64 nodes .* [12][0-9]% of what their ports can");
    assertThat(reasons(verdict)).contains("SharedBottleneck");
  }

  @Test
  void besideBusyNodesTheSpineIsNotLoadedAndTheVerdictSaysSo() {
    Simulation run = new ModelFabric(leafSpine(16, 4, true), 1).simulation().becomingBusy("n3", 1);

    Verdict verdict = passed(run.run());

    assertThat(run.roundsByExperiment())
        .doesNotContainKeys(Experiment.Kind.SpineLoad, Experiment.Kind.OnePath);
    assertThat(verdict.message()).endsWith("1 busy node was left out. The spine was not covered.");
    assertThat(reasons(verdict)).contains("SpineNotLoaded");
  }

  @Test
  void besideBusyNodesASlowWayNeitherPassesNorFails() {
    Verdict verdict =
        new Simulation("{}", cluster(8, 1))
            .slowing(flow -> flow.touches("n1/") && flow.touches("n2/"), 0.5)
            .becomingBusy("n6", 1)
            .run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("The jobs of the busy nodes may share its way");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tiersOfLatencyAreNoFaultAndASlowPortAmongThemIsOne(boolean namesFollowRacks) {
    Shape shape = leafSpine(128, 8, false).with(each -> each.namesFollowRacks = namesFollowRacks);
    var fabric = new ModelFabric(shape, 1);
    String latency = "tests: [{measure: Latency}]";
    Network delayed =
        flows -> {
          List<Network.Carried> carried = fabric.carry(flows);
          return IntStream.range(0, flows.size())
              .mapToObj(
                  i ->
                      new Network.Carried(
                          List.of(1.0),
                          carried.get(i).micros() + (flows.get(i).touches("n40/mlx5_1") ? 8 : 0),
                          false))
              .toList();
        };

    passed(fabric.simulation(latency).run());
    assertThat(fabric.simulation(latency).on(delayed).run().suspects())
        .containsExactly("n40/mlx5_1");
  }

  @ParameterizedTest
  @CsvSource({"true, 0.1", "true, 0.5", "false, 0.1", "false, 0.4"})
  void oneSlowUplinkIsASlowPathAndNoHostsFault(boolean roce, double share) {
    var fabric = new ModelFabric(leafSpine(64, 8, roce), 1);
    fabric.uplink(1, 3, 5).slow(share);

    Verdict verdict = fabric.simulation().run();

    assertThat(failures(verdict))
        .isNotEmpty()
        .allSatisfy(
            failure -> {
              assertThat(failure)
                  .extracting(Finding::reason, Finding::rail)
                  .containsExactly("SlowPath", "rail1");
              assertThat(failure.message())
                  .contains(roce ? "The path of flow label" : "The way between");
              assertThat(failure.remedy()).doesNotContain("third");
            });
    assertThat(verdict.suspects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 8})
  void anUplinkThatDropsEverythingBlamesNoHost(int uplinks) {
    var fabric = new ModelFabric(leafSpine(32, uplinks, true), 1);
    fabric.uplink(0, 1, 1).slow(0);

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).isEmpty();
    assertThat(failures(verdict))
        .anyMatch(failure -> failure.remedy().startsWith("Some paths between the two work"));
  }

  @ParameterizedTest
  @CsvSource({"true, false", "false, false", "true, true"})
  void aLeafWhoseUplinksAreAllSlowBlamesNoHost(boolean roce, boolean labelled) {
    var fabric = new ModelFabric(leafSpine(64, 4, roce).with(each -> each.labelled = labelled), 1);
    IntStream.range(0, 4).forEach(spine -> fabric.uplink(0, 2, spine).slow(0.1));

    Verdict verdict = fabric.simulation().run();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).isEqualTo(labelled ? List.of("leaf2") : List.of());
  }

  @Test
  void uplinksThatAreAllNarrowerThanThePortsAreNoFault() {
    Shape shape = leafSpine(16, 16, true).with(each -> each.uplinkShare = 0.5);

    passed(new ModelFabric(shape, 1).simulation().run());
  }

  @ParameterizedTest
  @CsvSource({"2, 1024", "5, 1024", "5, 2048", "5, 256"})
  void aPortThatGetsOnlySmallPacketsGivesTheSizeAndTheDirection(int nodes, int mtuBytes) {
    var fabric = new ModelFabric(new Shape(nodes, 1).with(shape -> shape.roce = true), 1);
    fabric.cable("n1/mlx5_0").down().mtuBytes = mtuBytes;

    Finding failure = onlyFailure(fabric.simulation().run());

    assertThat(failure.message())
        .containsPattern(
            "Packets of %d B arrive and larger ones do not, from n./mlx5_0 to n1/mlx5_0"
                .formatted(mtuBytes));
    assertThat(failure.remedy()).contains("mtu to " + mtuBytes).doesNotContain("4791");
  }

  @Test
  void eachQueuePairHasItsOwnFlowLabelAndTheSameInTheNextRun() {
    Function<Long, List<Measurement>> measure =
        seed -> {
          Simulation run =
              new ModelFabric(new Shape(3, 1).with(shape -> shape.roce = true), seed).simulation();
          run.run();
          return run.measurements();
        };
    List<PathAttributes> paths = measure.apply(1L).stream().map(Measurement::route).toList();

    assertThat(
            paths.stream()
                .flatMap(path -> IntStream.range(0, 4).mapToObj(path::flowLabelOf))
                .distinct())
        .hasSize(3 * 4)
        .doesNotContain(0);
    assertThat(measure.apply(2L)).map(Measurement::route).isEqualTo(paths);
  }

  @Test
  void nearlyHalfOfAllPortsAreSlowAndEachIsNamed() {
    var fabric = new ModelFabric(leafSpine(64, 4, true), 1);
    var ports = new ArrayList<>(fabric.ports());
    Collections.shuffle(ports, new Random(1));
    List<String> slow = ports.subList(0, ports.size() * 45 / 100);
    slow.forEach(port -> fabric.cable(port).slow(0.8));

    List<String> named = fabric.simulation().run().suspects();

    assertThat(
            named.stream()
                .flatMap(
                    part ->
                        part.contains("/")
                            ? Stream.of(part)
                            : Stream.of(part + "/mlx5_0", part + "/mlx5_1")))
        .containsExactlyInAnyOrderElementsOf(slow);
  }
}
