package io.rdmabench.model.results;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.Workload;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a workload within a run.
 *
 * @param messageSizeBytes for storage, the block size
 * @param queuePairs 0 for storage, and then absent from JSON
 * @param profile present only for storage
 */
public record WorkloadId(
    String test,
    long messageSizeBytes,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int queuePairs,
    @Nullable FioProfile profile) {

  public static WorkloadId of(Workload workload) {
    return new WorkloadId(
        workload.test(), workload.messageSizeBytes(), workload.queuePairs(), null);
  }

  /** For an experiment, the workload that it examines. */
  public static WorkloadId of(Outcome outcome) {
    Experiment experiment = outcome.experiment();
    Experiment.Resize resize = experiment == null ? null : experiment.resize();
    return resize == null
        ? new WorkloadId(outcome.test(), outcome.messageSizeBytes(), outcome.queuePairs(), null)
        : new WorkloadId(outcome.test(), resize.fromBytes(), resize.fromQueuePairs(), null);
  }

  public static WorkloadId of(StorageMeasurement measured) {
    return new WorkloadId(
        measured.test(), measured.profile().blockSizeBytes(), 0, measured.profile());
  }

  @JsonIgnore
  public boolean isStorage() {
    return profile != null;
  }

  /** Such as {@code bw (1 MiB, 4 queue pairs)} or {@code home (seq read)}. */
  public String label() {
    return profile == null
        ? Workload.label(test, messageSizeBytes, queuePairs)
        : "%s (%s)".formatted(test, profile.label());
  }
}
