package io.rdmabench.operator.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Condition;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.Progress;
import io.rdmabench.crds.status.RunnerStatus;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.operator.kube.Conditions;
import io.rdmabench.operator.pods.RunnerPods;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Builds the operator's part of a status. Each list has a size limit, so that the whole stays under
 * 256 KiB at any node count.
 *
 * @param plan absent if the spec was refused
 * @param checkpoint absent until the run leaves the queue
 */
public record StatusBuilder(
    BenchmarkStatus previous,
    @Nullable Plan plan,
    List<String> nodes,
    @Nullable RunCheckpoint checkpoint,
    Map<String, RunnerState> runners,
    @Nullable Verdict verdict,
    Instant now) {
  private static final long FINDINGS_BYTES = 48 * Sizes.KIB;
  private static final long NODES_BYTES = 48 * Sizes.KIB;
  private static final long RUNNERS_BYTES = 80 * Sizes.KIB;
  private static final int MAX_MESSAGE_CHARACTERS = 2000;
  private static final int SUSPECTS_SHOWN = 3;

  public BenchmarkStatus build(
      String doing, @Nullable Progress progress, BenchmarkStatus.ResultsRef resultsRef) {
    Phase phase = verdict != null ? verdict.phase() : openPhase();
    String whole = verdict != null ? verdict.message() : doing;
    String message = StringUtils.abbreviate(whole, "…", MAX_MESSAGE_CHARACTERS);
    List<Finding> findings = verdict == null ? List.of() : verdict.findings();
    List<Finding> shownFindings = firstWithin(findings, FINDINGS_BYTES);
    List<String> shownNodes = firstWithin(nodes, NODES_BYTES);
    return new BenchmarkStatus(
        phase,
        message,
        conditions(phase, message),
        summary(progress),
        verdict == null ? progress : null,
        unlessEmpty(shownNodes),
        omitted(nodes, shownNodes),
        checkpoint == null ? null : timestamp(checkpoint.startedAt()),
        verdict == null ? null : timestamp(now),
        verdict == null ? null : unlessEmpty(verdict.tests()),
        unlessEmpty(shownFindings),
        omitted(findings, shownFindings),
        nodes.size() > RunnerPods.MAX_RUNNERS_THAT_WRITE_STATUS
            ? unlessEmpty(shortEntries())
            : null,
        checkpoint == null || (checkpoint.round() == null && !hasInspected()) ? null : resultsRef);
  }

  private Phase openPhase() {
    if (checkpoint == null) {
      return Phase.Queued;
    }
    return checkpoint.round() == null ? Phase.Starting : Phase.Running;
  }

  private List<Condition> conditions(Phase phase, String message) {
    String passed = phase == Phase.Passed ? "True" : phase == Phase.Failed ? "False" : "Unknown";
    String detail = phase.isFinal() ? message : "The run has not ended.";
    return List.of(
        condition("Complete", phase.isFinal() ? "True" : "False", phase, detail),
        condition("Passed", passed, phase, detail));
  }

  private Condition condition(String type, String value, Phase phase, String message) {
    String since = Conditions.lastTransitionTime(previous.conditions(), type, value, now);
    return new Condition(since, message, null, phase.name(), value, type);
  }

  private BenchmarkStatus.Summary summary(@Nullable Progress progress) {
    List<TestSummary> tests = verdict == null ? List.of() : verdict.tests();
    List<String> suspects =
        verdict != null
            ? verdict.suspects()
            : Optional.ofNullable(progress).map(Progress::suspects).orElse(List.of()).stream()
                .map(name -> name + "?")
                .toList();
    Optional<TestSummary.Spread> bandwidth =
        tests.stream()
            .flatMap(test -> Stream.of(test.busBandwidthGbps(), test.bandwidthGbps()))
            .filter(Objects::nonNull)
            .findFirst();
    // A batch test has a latency too, but it is not the fabric's latency.
    Optional<TestSummary.Spread> latency =
        tests.stream()
            .filter(test -> test.bandwidthGbps() == null)
            .flatMap(test -> Stream.ofNullable(test.latencyMicros()))
            .findFirst();
    return new BenchmarkStatus.Summary(
        plan == null ? null : plan.patternNames(),
        nodes.size(),
        percentDone() + "%",
        bandwidth.map(spread -> Figures.gbps(spread.median())).orElse(null),
        latency.map(spread -> Figures.micros(spread.median())).orElse(null),
        suspects.isEmpty() ? null : Words.list(suspects, SUSPECTS_SHOWN));
  }

  private boolean hasInspected() {
    return plan != null && plan.isInspectOnly() && verdict != null && !runners.isEmpty();
  }

  private long percentDone() {
    if (hasInspected()) {
      return 100;
    }
    if (checkpoint == null || checkpoint.plannedOutcomes() == 0) {
      return 0;
    }
    if (verdict != null && !verdict.tests().isEmpty() && checkpoint.stop() == null) {
      return 100;
    }
    long outcomes = runners.values().stream().mapToLong(RunnerState::outcomes).sum();
    return Math.min(99, 100 * outcomes / checkpoint.plannedOutcomes());
  }

  /** Counts only, for a run so large that its runners do not write their own entries. */
  private List<RunnerStatus> shortEntries() {
    var entries = new ArrayList<RunnerStatus>();
    for (String node : nodes) {
      if (runners.containsKey(node)) {
        entries.add(new RunnerStatus(node, runners.get(node).outcomes(), null, null));
      }
    }
    return firstWithin(entries, RUNNERS_BYTES);
  }

  private static <T> List<T> firstWithin(List<T> items, long budgetBytes) {
    long bytes = 0;
    for (int i = 0; i < items.size(); i++) {
      bytes += Json.write(requireNonNull(items.get(i))).getBytes(UTF_8).length + 1;
      if (bytes > budgetBytes) {
        return items.subList(0, i);
      }
    }
    return items;
  }

  private static <T> @Nullable List<T> unlessEmpty(List<T> items) {
    return items.isEmpty() ? null : items;
  }

  private static @Nullable Integer omitted(List<?> all, List<?> shown) {
    return all.size() == shown.size() ? null : all.size() - shown.size();
  }

  private static String timestamp(Instant moment) {
    return moment.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
