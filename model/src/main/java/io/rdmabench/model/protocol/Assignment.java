package io.rdmabench.model.protocol;

import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.util.List;

/**
 * What a few runners are to do in a round. One for the whole run would have every runner read every
 * other's steps, and one for each would delay the start.
 *
 * @param dropped nodes that must be left alone, even in the middle of a step
 * @param stop whether to end all steps, and store what has been measured
 */
public record Assignment(
    int round,
    List<Workload> workloads,
    List<Step> steps,
    List<StorageStep> storageSteps,
    List<String> dropped,
    boolean stop) {
  public static final int NODES_PER_SHARD = 32;
  public static final Assignment STOP =
      new Assignment(0, List.of(), List.of(), List.of(), List.of(), true);

  /** The shard of the node at this position in the selection. */
  public static int shardOf(int position) {
    return position / NODES_PER_SHARD;
  }

  public List<Workload> workloadsOf(Step step) {
    return step.workloads().stream().map(workloads::get).toList();
  }

  public boolean forbids(Step step) {
    return stop || dropped.contains(step.client().node()) || dropped.contains(step.server().node());
  }

  public boolean forbids(StorageStep step) {
    return stop || step.touches(dropped);
  }
}
