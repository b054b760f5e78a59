package io.rdmabench.model.protocol;

import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.util.List;

/**
 * What one shard of the runners does in a round. With a single assignment every runner would read
 * all others' steps, and with one for each runner a round would start slowly.
 *
 * @param dropped excluded nodes, whose steps are skipped or ended at once
 * @param stop whether to end all steps, and store what has been measured
 */
public record Assignment(
    int round,
    List<Workload> workloads,
    List<Step> steps,
    List<StorageStep> storageSteps,
    List<SurveyStep> surveySteps,
    List<String> dropped,
    boolean stop) {
  public static final int NODES_PER_SHARD = 32;
  public static final Assignment STOP =
      new Assignment(0, List.of(), List.of(), List.of(), List.of(), List.of(), true);

  /** The shard of the node at this position in the selection. */
  public static int shardOf(int position) {
    return position / NODES_PER_SHARD;
  }

  /** The same, with only the steps of which this node is the client. */
  public Assignment onlyFor(String node) {
    List<Step> own = steps.stream().filter(step -> step.client().node().equals(node)).toList();
    List<StorageStep> ownStorage =
        storageSteps.stream().filter(step -> step.node().equals(node)).toList();
    return new Assignment(
        round,
        own.isEmpty() ? List.of() : workloads,
        own,
        ownStorage,
        surveySteps.stream().filter(step -> step.node().equals(node)).toList(),
        dropped,
        stop);
  }

  public boolean hasSteps() {
    return !steps.isEmpty() || !storageSteps.isEmpty() || !surveySteps.isEmpty();
  }

  public List<Workload> workloadsOf(Step step) {
    Experiment experiment = step.context().experiment();
    return step.workloads().stream()
        .map(workloads::get)
        .map(planned -> experiment == null ? planned : experiment.applyTo(planned))
        .toList();
  }

  public boolean forbids(Step step) {
    return stop || dropsNodeOf(step);
  }

  public boolean dropsNodeOf(Step step) {
    return dropped.contains(step.client().node()) || dropped.contains(step.server().node());
  }

  public boolean forbids(StorageStep step) {
    return stop || step.touches(dropped);
  }
}
