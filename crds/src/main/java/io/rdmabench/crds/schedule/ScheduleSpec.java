package io.rdmabench.crds.schedule;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.rdmabench.crds.spec.BenchmarkSpec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code spec} of an RdmaBenchmarkSchedule. */
@ValidationRule(
    value = "has(self.schedule) || has(self.onNodeChange)",
    message = "give schedule, onNodeChange or both")
public record ScheduleSpec(
    @JsonPropertyDescription(
            "When to run, as for a CronJob: five fields such as \"0 2 * * *\", a name such as"
                + " @daily, or an interval such as @every 6h. Default: only on a node's change.")
        @Size(min = 1, max = 256) @Nullable String schedule,
    @JsonPropertyDescription(
            "The zone of the schedule's times, such as Europe/Berlin. Default: UTC.")
        @Size(min = 1, max = 64) @Nullable String timeZone,
    @JsonPropertyDescription(
            "Starts no new run while true. A run in progress continues, and a run that was missed"
                + " meanwhile starts afterwards. Default: false.")
        @Nullable Boolean suspend,
    @JsonPropertyDescription(
            "How late a run may still be started. Of several missed times, only the last counts."
                + " Default: no limit.")
        @Min(10) @Max(31_536_000) @Nullable Integer startingDeadlineSeconds,
    @JsonPropertyDescription(
            "What to do when a run should start and the previous one has not ended. Forbid starts"
                + " the new one when it has, Allow queues the new one at once, and Replace deletes"
                + " the old one. Default: Forbid.")
        @Nullable ConcurrencyPolicy concurrencyPolicy,
    @JsonPropertyDescription(
            "How many runs that passed are kept. Runs started by onNodeChange are counted"
                + " separately. Default: 3.")
        @Min(0) @Max(100) @Nullable Integer successfulHistoryLimit,
    @JsonPropertyDescription(
            "How many runs that did not pass are kept. Runs started by onNodeChange are counted"
                + " separately. Default: 1.")
        @Min(0) @Max(100) @Nullable Integer failedHistoryLimit,
    @JsonPropertyDescription(
            "Checks each of the template's nodes when it joins or reboots, against peers that"
                + " passed. Default: never.")
        @Nullable NodeChangeSpec onNodeChange,
    @JsonPropertyDescription("The benchmark to run. A change applies to later runs.") @Required
        Template template) {

  /** What to do when a run should start and the previous one has not ended. */
  public enum ConcurrencyPolicy {
    Forbid,
    Allow,
    Replace
  }

  /** What each run is made from. */
  public record Template(
      @JsonPropertyDescription("Labels and annotations for each run.") @Nullable Metadata metadata,
      @JsonPropertyDescription("The spec of each run, as in an RdmaBenchmark.")
          @Nullable BenchmarkSpec spec) {
    public BenchmarkSpec specOrEmpty() {
      return requireNonNullElse(spec, BenchmarkSpec.EMPTY);
    }
  }

  /** The part of a run's metadata that a user chooses. */
  public record Metadata(
      @JsonPropertyDescription(
              "Labels for each run. The tracking labels of Argo CD and Flux are left out.")
          @Nullable Map<String, String> labels,
      @JsonPropertyDescription(
              "Annotations for each run. The tracking annotations of Argo CD and Flux are left"
                  + " out.")
          @Nullable Map<String, String> annotations) {}

  public boolean suspended() {
    return Boolean.TRUE.equals(suspend);
  }

  public ConcurrencyPolicy policyOrForbid() {
    return requireNonNullElse(concurrencyPolicy, ConcurrencyPolicy.Forbid);
  }

  public int historyLimit(boolean passed) {
    return passed
        ? requireNonNullElse(successfulHistoryLimit, 3)
        : requireNonNullElse(failedHistoryLimit, 1);
  }
}
