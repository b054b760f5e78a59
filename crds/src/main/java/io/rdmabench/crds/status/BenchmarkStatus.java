package io.rdmabench.crds.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code status} of an RdmaBenchmark. Runners own their entries of {@code runners}; the
 * operator owns the rest.
 */
public record BenchmarkStatus(
    @JsonPropertyDescription(
            "Queued, Starting, Running, and then Passed (all was measured and met its"
                + " expectations), Failed (there is evidence against the fabric or a host), Error"
                + " (no such evidence, but something went unmeasured) or Cancelled.")
        @Nullable Phase phase,
    @JsonPropertyDescription("What the run is doing, or how it ended, in a sentence or two.")
        @Nullable String message,
    @JsonPropertyDescription(
            "Complete turns True in every final phase. Passed is True, False after Failed, and"
                + " otherwise Unknown.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription(
            "The columns of kubectl get, as text for people. Programs should read tests and"
                + " findings.")
        @Nullable Summary summary,
    @JsonPropertyDescription("What is being measured and what is left, while the phase is Running.")
        @Nullable Progress progress,
    @JsonPropertyDescription(
            "The nodes that this run has reserved or, while it is queued, waits for.")
        @Nullable List<String> nodes,
    @JsonPropertyDescription(
            "How many more nodes there are, whose names would make the status too large.")
        @Nullable Integer omittedNodes,
    @JsonPropertyDescription("When the run left the queue.") @Nullable String startTime,
    @JsonPropertyDescription("When the run reached its final phase.")
        @Nullable String completionTime,
    @JsonPropertyDescription("A summary of each test.") @Nullable List<TestSummary> tests,
    @JsonPropertyDescription("The most severe findings, worst first.")
        @Nullable List<Finding> findings,
    @JsonPropertyDescription("How many more findings are stored with the results.")
        @Nullable Integer omittedFindings,
    @JsonPropertyDescription(
            "Each runner's own results, written as it goes. Above 64 nodes the operator writes"
                + " counts alone.")
        @Nullable List<RunnerStatus> runners,
    @JsonPropertyDescription("Where the full results are.") @Nullable ResultsRef resultsRef) {

  public static final BenchmarkStatus EMPTY = ofRunners(null);

  public static BenchmarkStatus ofRunners(@Nullable List<RunnerStatus> runners) {
    return new BenchmarkStatus(
        null, null, null, null, null, null, null, null, null, null, null, null, runners, null);
  }

  /** The printer columns. */
  public record Summary(
      @JsonPropertyDescription("The patterns in use.") @Nullable String pattern,
      @JsonPropertyDescription("How many nodes take part.") int nodes,
      @JsonPropertyDescription("The share of the planned measurements that is done.")
          String progress,
      @JsonPropertyDescription(
              "The median over the pairs, for the first test that measures bandwidth.")
          @Nullable String bandwidth,
      @JsonPropertyDescription(
              "The median over the pairs, for the first test that measures latency.")
          @Nullable String latency,
      @JsonPropertyDescription(
              "The nodes and ports that a Failure is about. A slow pair names neither end. Until"
                  + " the run ends, each has a question mark.")
          @Nullable String suspects) {}

  /** The location of the ConfigMaps that hold a run's results. */
  public record ResultsRef(
      @JsonPropertyDescription("The namespace of the ConfigMaps.") String namespace,
      @JsonPropertyDescription(
              "Their label selector. Each holds gzipped JSON lines under the key data.jsonl.gz.")
          String selector) {}
}
