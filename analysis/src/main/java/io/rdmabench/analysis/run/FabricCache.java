package io.rdmabench.analysis.run;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.protocol.Selection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a run's fabric from round to round, since that of a large cluster is slow to build. */
public final class FabricCache {
  private @Nullable Inputs inputs;
  private @Nullable Fabric fabric;

  /** A participant's host is the one that its runner first reported, so its name stands for it. */
  private record Inputs(Plan plan, Selection selection, List<String> participants) {}

  Fabric of(RunState state) {
    var wanted =
        new Inputs(state.plan(), state.checkpoint().selection(), state.checkpoint().participants());
    if (fabric == null || !wanted.equals(inputs)) {
      fabric = Fabric.of(wanted.plan(), state.hosts(), wanted.selection());
      inputs = wanted;
    }
    return fabric;
  }
}
