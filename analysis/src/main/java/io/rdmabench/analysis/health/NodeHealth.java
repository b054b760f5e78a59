package io.rdmabench.analysis.health;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.rdmabench.model.store.NodeMarks;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the operator knows of one node. It is stored on the node, and so outlives the benchmarks.
 *
 * @param faults those that no later run has cleared, the newest first
 * @param hasPassed whether any run has passed it
 * @param doubt a sentence about a failure since its last pass that was no proved fault
 * @param taints the keys of those that the operator has set on it
 * @param lifted the keys of those that someone has removed, and that are not set again
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record NodeHealth(
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<ProvedFault> faults,
    boolean hasPassed,
    @Nullable String doubt,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Set<String> taints,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Set<String> lifted) {
  public static final NodeHealth UNKNOWN =
      new NodeHealth(List.of(), false, null, Set.of(), Set.of());

  /** A fault that is proved anew calls for a taint again. */
  NodeHealth with(
      List<ProvedFault> newer, boolean passed, @Nullable String newerDoubt, boolean provedAnew) {
    var stillLifted = new HashSet<>(lifted);
    if (provedAnew || newer.isEmpty()) {
      stillLifted.remove(NodeMarks.FAULTY_TAINT);
    }
    return new NodeHealth(newer, hasPassed || passed, newerDoubt, taints, stillLifted);
  }

  NodeHealth withTaints(Set<String> own, Set<String> liftedByHand) {
    return new NodeHealth(faults, hasPassed, doubt, own, liftedByHand);
  }
}
