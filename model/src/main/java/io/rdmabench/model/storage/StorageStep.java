package io.rdmabench.model.storage;

import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client's part of a round of a storage test. The target stays attached between steps, so that
 * concurrent clients can start each profile together.
 *
 * @param profiles empty in a step that only attaches or detaches the target
 * @param attaches whether this is the client's first step of this test and layer
 * @param detaches whether it is the last
 * @param verbs the step to the server; present only in the layer Verbs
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

  /** Whether the target stays attached after this step. */
  public boolean staysAttached() {
    return layer != StorageLayer.Verbs && !detaches;
  }

  /** Whether it needs any of these nodes. */
  public boolean touches(Collection<String> nodes) {
    return nodes.contains(node) || (verbs != null && nodes.contains(verbs.server().node()));
  }
}
