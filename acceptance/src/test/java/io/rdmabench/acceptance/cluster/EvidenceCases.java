package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.cli.cluster.ReportFetcher;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.TopologyNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Host evidence, on its way through the operator into the status. */
class EvidenceCases extends Cases {
  /** It is the last. */
  private List<Machine> withOneNarrowCard() {
    List<Machine> healthy = nodes(3);
    List<Machine> narrow =
        nodes(
            1,
            machine -> {
              machine.firstCardLanes = 8;
              machine.slowDevices.put("mlx5_0", 0.55);
            });
    return Stream.concat(healthy.stream(), narrow.stream()).toList();
  }

  @Test
  void aSlowPortComesWithItsLikeliestCause() {
    Machine narrow = withOneNarrowCard().getLast();
    BenchmarkStatus status = submit("").reaches(Phase.Failed);
    assertThat(finding(status, Reason.SlowPort).likelyCauses())
        .map(Finding.LikelyCause::reason, Finding.LikelyCause::node)
        .containsExactly(tuple("PcieLinkDowngraded", narrow.name));
    assertThat(status.message()).contains("32 GT/s x8", "Reseat");
  }

  @Test
  void anInspectionFindsTheSameAndMeasuresNothing() {
    Machine narrow = withOneNarrowCard().getLast();
    Submission run = submit("mode: Inspect");
    BenchmarkStatus status = run.reaches(Phase.Passed);
    assertThat(finding(status, Reason.PcieLinkDowngraded).node()).isEqualTo(narrow.name);
    assertThat(status.message()).startsWith("8 ports on 4 nodes inspected");
    assertThat(List.of(status.summary().pattern(), status.summary().progress()))
        .containsExactly("Inspect", "100%");
    assertThat(status.resultsRef()).isNotNull();
    assertThat(run.measurements()).isEmpty();
    assertThat(narrow.pods).singleElement().matches(pod -> pod.getSpec().getHostPID());
  }

  @Test
  void anInspectionWithTestsIsRefusedAtOnce() {
    assertThatThrownBy(() -> submit("mode: Inspect\ntests: [{}]"))
        .hasMessageContaining("sends no traffic");
  }

  @Test
  void oneRunnerAsksTheSwitchesAndASlowPortComesWithItsSwitchPort() {
    List<Machine> machines = withOneNarrowCard();
    List<TopologyNode> subnet = MadeUpSubnets.connect(machines, 2);

    Submission run = submit("");

    assertThat(finding(run.reaches(Phase.Failed), Reason.SlowPort))
        .extracting(Finding::switchName, Finding::switchPort, each -> each.hardware().pciAddress())
        .containsExactly("leaf0-0", "4", Machine.pciAddress(0));
    assertThat(run.stored().surveys().map(SubnetSurvey::node).distinct()).hasSize(1);
    assertThat(new ReportFetcher(cluster.admin(), run.resource()).report().topology())
        .hasSameSizeAs(subnet)
        .anyMatch(node -> machines.getLast().name.equals(node.host()));
  }
}
