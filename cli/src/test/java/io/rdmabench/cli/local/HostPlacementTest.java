package io.rdmabench.cli.local;

import static io.rdmabench.cli.local.HostPlacement.Direction.AS_PLANNED;
import static io.rdmabench.cli.local.HostPlacement.Direction.FROM_PEER;
import static io.rdmabench.cli.local.HostPlacement.Direction.TO_PEER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.input.ResourceFile;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostPlacementTest {
  private static final List<String> TWO_HOSTS = List.of("a", "b");
  private static final String ALL_PAIRS =
      "{nodes: {names: [p, q]}, tests: [{pattern: {type: AllPairs}}]}";

  @Test
  void theHostsReplaceTheNodesAndDecideThePattern() {
    Plan plan = plan(ALL_PAIRS);

    assertThat(HostPlacement.on(TWO_HOSTS, plan, AS_PLANNED).namedNodes()).isEmpty();
    assertThat(pattern(TWO_HOSTS, plan, AS_PLANNED).type()).isEqualTo(PatternSpec.Type.AllPairs);
    assertThat(pattern(TWO_HOSTS, plan, TO_PEER).pairs())
        .containsExactly(new PatternSpec.Pair("a", "b"));
    assertThat(pattern(TWO_HOSTS, plan, FROM_PEER).pairs())
        .containsExactly(new PatternSpec.Pair("b", "a"));
    assertThat(pattern(List.of("a"), plan, AS_PLANNED)).isEqualTo(PatternSpec.LOOPBACK);
  }

  @Test
  void aPatternThatTwoHostsCannotRunIsRefused() {
    assertThatThrownBy(
            () -> HostPlacement.on(TWO_HOSTS, plan("{pattern: {type: Loopback}}"), AS_PLANNED))
        .hasMessageStartingWith("spec.pattern: between two hosts");
    assertThatThrownBy(
            () ->
                HostPlacement.on(
                    TWO_HOSTS,
                    plan("{pattern: {type: Pairs, pairs: [{client: a, server: c}]}}"),
                    AS_PLANNED))
        .hasMessageStartingWith("spec.pattern.pairs: this run has only the hosts a and b");
  }

  @Test
  void thePeerServesStorageUnlessTheTargetNamesItsServer() {
    Plan plan =
        plan(
            "{storageTests: [{directory: {path: /a}}, {nfs: {server: filer, path: /a}, clients:"
                + " [p]}]}");

    assertThat(HostPlacement.on(TWO_HOSTS, plan, AS_PLANNED).storageTests())
        .extracting(StoragePlan::clients, StoragePlan::serverNode)
        .containsExactly(tuple(List.of("a"), "b"), tuple(List.of("a"), null));
    assertThat(
            HostPlacement.on(List.of("a"), plan, AS_PLANNED).storageTests().getFirst().serverNode())
        .isNull();
  }

  private static PatternSpec pattern(
      List<String> hosts, Plan plan, HostPlacement.Direction direction) {
    return HostPlacement.on(hosts, plan, direction).tests().getFirst().pattern();
  }

  private static Plan plan(String spec) {
    String file = "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec: " + spec;
    return Planner.plan(ResourceFile.read(file.getBytes(UTF_8)).specOrEmpty(), Policy.DEFAULT);
  }
}
