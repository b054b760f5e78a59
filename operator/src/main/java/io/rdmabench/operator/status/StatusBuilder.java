package io.rdmabench.operator.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.RunnerStatus;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.operator.pods.RunnerPods;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the operator's part of a status. Each list has a budget, so that the whole stays under 256
 * KiB at any size.
 *
 * @param plan absent if the spec was refused
 */
public record StatusBuilder(
    BenchmarkStatus previous,
    @Nullable Plan plan,
    List<String> nodes,
    @Nullable RunCheckpoint ledger,
    Map<String, RunnerState> runners,
    @Nullable Verdict verdict,
    Instant now) {
  private static final long FINDINGS_BYTES = 48 * Sizes.KIB;
  private static final long NODES_BYTES = 48 * Sizes.KIB;
  private static final long RUNNERS_BYTES = 80 * Sizes.KIB;
  private static final int MAX_MESSAGE_CHARACTERS = 2000;
  private static final int SUSPECTS_SHOWN = 3;

  public BenchmarkStatus build(String progress, BenchmarkStatus.ResultsRef resultsRef) {
    Phase phase =
        verdict != null
            ? verdict.phase()
            : ledger == null
                ? Phase.Queued
                : ledger.round() == null ? Phase.Starting : Phase.Running;
    String whole = verdict != null ? verdict.message() : progress;
    String message =
        whole.length() > MAX_MESSAGE_CHARACTERS
            ? whole.substring(0, MAX_MESSAGE_CHARACTERS) + "…"
            : whole;
    List<Finding> findings = verdict == null ? List.of() : verdict.findings();
    List<Finding> shownFindings = firstWithin(findings, FINDINGS_BYTES);
    List<String> shownNodes = firstWithin(nodes, NODES_BYTES);
    return new BenchmarkStatus(
        phase,
        message,
        conditions(phase, message),
        summary(),
        unlessEmpty(shownNodes),
        omitted(nodes, shownNodes),
        ledger == null ? null : timestamp(ledger.startedAt()),
        verdict == null ? null : timestamp(now),
        verdict == null ? null : unlessEmpty(verdict.tests()),
        unlessEmpty(shownFindings),
        omitted(findings, shownFindings),
        nodes.size() > RunnerPods.MAX_RUNNERS_THAT_WRITE_STATUS
            ? unlessEmpty(shortEntries())
            : null,
        ledger == null || (ledger.round() == null && !hasInspected()) ? null : resultsRef);
  }

  private List<Condition> conditions(Phase phase, String message) {
    String passed = phase == Phase.Passed ? "True" : phase == Phase.Failed ? "False" : "Unknown";
    String said = phase.isFinal() ? message : "The run has not ended.";
    return List.of(
        condition("Complete", phase.isFinal() ? "True" : "False", phase, said),
        condition("Passed", passed, phase, said));
  }

  private Condition condition(String type, String value, Phase phase, String message) {
    String since =
        requireNonNullElse(previous.conditions(), List.<Condition>of()).stream()
            .filter(old -> old.getType().equals(type) && old.getStatus().equals(value))
            .map(Condition::getLastTransitionTime)
            .findFirst()
            .orElse(timestamp(now));
    return new ConditionBuilder()
        .withType(type)
        .withStatus(value)
        .withReason(phase.name())
        .withMessage(message)
        .withLastTransitionTime(since)
        .build();
  }

  private BenchmarkStatus.Summary summary() {
    List<TestSummary> tests = verdict == null ? List.of() : verdict.tests();
    List<String> suspects = verdict == null ? List.of() : verdict.suspects();
    // A batch has a latency too, but not one that anybody would take for the fabric's.
    Optional<TestSummary.Spread> latency =
        tests.stream()
            .filter(test -> test.bandwidthGbps() == null)
            .flatMap(test -> Stream.ofNullable(test.latencyMicros()))
            .findFirst();
    return new BenchmarkStatus.Summary(
        plan == null ? null : plan.patternNames(),
        nodes.size(),
        percentDone() + "%",
        tests.stream()
            .flatMap(test -> Stream.ofNullable(test.bandwidthGbps()))
            .findFirst()
            .map(spread -> Figures.gbps(spread.median()))
            .orElse(null),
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
    if (ledger == null || ledger.plannedOutcomes() == 0) {
      return 0;
    }
    if (verdict != null && !verdict.tests().isEmpty() && ledger.stop() == null) {
      return 100;
    }
    return Math.min(
        99,
        100
            * runners.values().stream().mapToLong(RunnerState::outcomes).sum()
            / ledger.plannedOutcomes());
  }

  private List<RunnerStatus> shortEntries() {
    return firstWithin(
        nodes.stream()
            .filter(runners::containsKey)
            .map(
                node ->
                    new RunnerStatus(
                        node, requireNonNull(runners.get(node)).outcomes(), null, null))
            .toList(),
        RUNNERS_BYTES);
  }

  private static <T> List<T> firstWithin(List<T> items, long budgetBytes) {
    var spentBytes = new AtomicLong();
    return items.stream()
        .takeWhile(
            item ->
                spentBytes.addAndGet(Json.write(requireNonNull(item)).getBytes(UTF_8).length + 1L)
                    <= budgetBytes)
        .toList();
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
