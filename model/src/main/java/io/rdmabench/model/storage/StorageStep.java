package io.rdmabench.model.storage;

import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client's share of a round of a storage test. The target stays attached from step to step, so
 * that clients that are measured at once can start each profile together.
 *
 * @param profiles none in a step that only attaches the target, or only lets go of it
 * @param attaches whether this is the client's first step of this test and layer
 * @param detaches whether it is the last
 * @param verbs the step to the server, in the layer Verbs
 */
public record StorageStep(
    String node,
    StorageWork work,
    StorageLayer layer,
    List<FioProfile> profiles,
    int clientsAtOnce,
    boolean attaches,
    boolean detaches,
    @Nullable Step verbs,
    List<Workload> verbsWorkloads) {

  /** Whether the client holds the target after this step, for a later one. */
  public boolean staysAttached() {
    return layer != StorageLayer.Verbs && !detaches;
  }

  /** Whether it needs any of these nodes. */
  public boolean touches(Collection<String> nodes) {
    return nodes.contains(node) || (verbs != null && nodes.contains(verbs.server().node()));
  }
}
