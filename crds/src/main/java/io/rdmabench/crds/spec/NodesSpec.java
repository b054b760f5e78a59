package io.rdmabench.crds.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the nodes of a run. */
@ValidationRule(
    value = "!(has(self.names) && has(self.selector))",
    message = "give names or selector, not both")
public record NodesSpec(
    @JsonPropertyDescription(
            "Tests the nodes with these labels. One that is not ready, or lacks the RDMA resource,"
                + " fails the run; one that is cordoned is left out with a warning.")
        @Nullable LabelSelector selector,
    @JsonPropertyDescription("Tests these nodes, in this order, even if they are cordoned.")
        @Size(min = 1, max = 4096) @Nullable List<String> names,
    @JsonPropertyDescription(
            "With names: nodes that are known to be good, the preferred first. The run adds as many"
                + " of the free ones as it needs to compare the others with: two for each, and at"
                + " least four. Type Pairs then also runs a ring.")
        @Size(min = 1, max = 4096) @Nullable List<String> peers,
    @JsonPropertyDescription(
            "With names: further nodes to test. As under a selector, the run can pass without one"
                + " that is busy or cordoned, or that is not there.")
        @Size(min = 1, max = 4096) @Nullable List<String> ifFree,
    @JsonPropertyDescription("A run with fewer nodes than this cannot pass.") @Min(1) @Max(4096) @Nullable Integer minCount,
    @JsonPropertyDescription(
            "Tolerations for the runner pods, added to the chart's, which cover the usual GPU"
                + " taints.")
        @Size(max = 64) @Nullable List<Toleration> tolerations,
    @JsonPropertyDescription(
            "What to do about a node where other pods hold GPUs or RDMA. Skip leaves it out with a"
                + " warning, Wait stays in the queue until it is free, and Run tests it all the"
                + " same. Unless this is Run, a node that becomes busy during the run is left alone"
                + " from then on. A run passes without a busy node only under Skip, and only if it"
                + " does not name that node. Default: Skip.")
        @Nullable WhenBusy whenBusy,
    @JsonPropertyDescription(
            "A node label whose value names the node's leaf switch or rack. Results are then"
                + " compared at the same distance, a pattern may have a scope, and a whole group"
                + " can be blamed.")
        @Size(min = 1, max = 317) @Nullable String topologyLabel,
    @JsonPropertyDescription(
            "Sets the label rdmabench.io/verdict on each node when the run ends: Passed, Failed or"
                + " Unknown. A node that was not measured keeps its label. The chart must allow it."
                + " Default: false.")
        @Nullable Boolean labelVerdict) {

  public static final NodesSpec EMPTY =
      new NodesSpec(null, null, null, null, null, null, null, null, null);

  /** What to do about a node that runs someone's job. */
  public enum WhenBusy {
    Skip,
    Wait,
    Run
  }

  public List<String> peersOrNone() {
    return requireNonNullElse(peers, List.of());
  }

  public List<String> ifFreeOrNone() {
    return requireNonNullElse(ifFree, List.of());
  }
}
