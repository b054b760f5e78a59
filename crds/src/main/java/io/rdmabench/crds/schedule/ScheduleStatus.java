package io.rdmabench.crds.schedule;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import io.rdmabench.crds.status.Phase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code status} of an RdmaBenchmarkSchedule. */
public record ScheduleStatus(
    @JsonPropertyDescription(
            "The generation of the spec that this status is for; -1 until the operator has seen"
                + " one.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription("What the schedule is waiting for, or why it cannot work.")
        @Nullable String message,
    @JsonPropertyDescription(
            "Ready is False, and Stalled is True, while the spec cannot be used or its runs are"
                + " refused. Neither says how runs ended.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription("The names of the runs that have not ended; 100 at most.")
        @Nullable List<String> active,
    @JsonPropertyDescription("The last of the schedule's times for which a run was started.")
        @Nullable String lastScheduleTime,
    @JsonPropertyDescription("The next of the schedule's times; absent while it is suspended.")
        @Nullable String nextScheduleTime,
    @JsonPropertyDescription("When a run last passed. Runs started by onNodeChange do not count.")
        @Nullable String lastSuccessfulTime,
    @JsonPropertyDescription(
            "The run that ended last. Cancelled runs and those started by onNodeChange do not"
                + " count.")
        @Nullable LastRun lastRun,
    @JsonPropertyDescription("How many nodes have joined or rebooted, and are still to be checked.")
        @Nullable Integer uncheckedNodes,
    @JsonPropertyDescription(
            "How many nodes were involved in a failure, and have not passed since; absent if none.")
        @Nullable Integer failedNodes) {
  public static final ScheduleStatus EMPTY =
      new ScheduleStatus(null, null, null, null, null, null, null, null, null, null);

  /** A run that has ended. */
  public record LastRun(
      @JsonPropertyDescription("The benchmark's name.") String name,
      @JsonPropertyDescription("Passed, Failed or Error.") Phase phase) {}
}
