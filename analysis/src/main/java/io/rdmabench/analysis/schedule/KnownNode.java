package io.rdmabench.analysis.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A schedule's record of one node. It outlives the runs that it came from, and only a run that
 * judged this node changes its verdict or ends its pending check.
 *
 * @param changedAt when it joined or rebooted; absent if it was there from the start
 * @param unchecked whether a check is pending
 * @param upSince while a check is pending, since when it has been ready with its resources
 * @param check the benchmark that is checking it
 * @param retry set once a check has ended with no verdict on it
 * @param leftAt since when the template has not selected it
 */
public record KnownNode(
    String name,
    String uid,
    String bootId,
    @Nullable Instant changedAt,
    boolean unchecked,
    @Nullable Instant upSince,
    @Nullable String check,
    @Nullable Retry retry,
    @Nullable Instant leftAt,
    @Nullable LastVerdict verdict,
    @Nullable LastFigures figures) {
  private static final Duration MIN_BACKOFF = Duration.ofSeconds(15);
  private static final Duration MAX_BACKOFF = Duration.ofHours(6);

  /**
   * The backoff of a pending check.
   *
   * @param tries how many checks have given no verdict on the node
   * @param at when the next may start
   */
  public record Retry(int tries, String lastCheck, Instant at) {}

  /** Its ports' results in the last run that measured them. */
  public record LastFigures(Trigger trigger, List<NodeSummary.PortResult> ports) {}

  /** A new record, with no verdict and no pending check. */
  public static KnownNode of(ObservedNode seen) {
    return new KnownNode(
        seen.name(), seen.uid(), seen.bootId(), null, false, null, null, null, null, null, null);
  }

  /** The names of the nodes that have failed or are suspects. */
  public static List<String> namesOfUncleared(List<KnownNode> nodes) {
    return nodes.stream()
        .filter(node -> node.failedRun().isPresent())
        .map(KnownNode::name)
        .toList();
  }

  public boolean hasFailed() {
    return verdict != null && verdict.result() == NodeVerdict.Failed;
  }

  /** The last run with a failure that involved this node, unless it was cleared since. */
  public Optional<String> failedRun() {
    return Optional.ofNullable(verdict).flatMap(LastVerdict::failedRun);
  }

  public boolean hasShownRdma() {
    return verdict != null && verdict.hadRdma();
  }

  /**
   * Whether a check should start. One for a node that is no longer selected waits for its return.
   */
  public boolean awaitsCheck() {
    return unchecked && leftAt == null;
  }

  public boolean isBackingOff(Instant now) {
    return retry != null && now.isBefore(retry.at());
  }

  public KnownNode withCheck(String check) {
    return withCheckState(changedAt, unchecked, upSince, check, retry);
  }

  /** Keeps the check pending, with a backoff four times as long as the last. */
  public KnownNode afterInconclusiveCheck(String check, Instant now) {
    Duration wait =
        Collections.min(
            List.of(MIN_BACKOFF.multipliedBy(1L << (2 * Math.min(tries(), 10))), MAX_BACKOFF));
    return withCheckState(
        changedAt, unchecked, upSince, null, new Retry(tries() + 1, check, now.plus(wait)));
  }

  /** Applies a run that included this node, unless a later run was applied already. */
  KnownNode after(FinishedRun run, NodeSummary found, Map<String, String> uids) {
    if (verdict != null && run.endedAt().isBefore(verdict.endedAt())) {
      return this;
    }
    boolean failed = found.verdict() == NodeVerdict.Failed;
    LastVerdict latest = LastVerdict.after(verdict, run, found, uids);
    LastFigures ports =
        failed || !found.ports().isEmpty()
            ? new LastFigures(run.trigger(), found.ports())
            : figures;
    var newer =
        new KnownNode(
            name, uid, bootId, changedAt, unchecked, upSince, check, retry, leftAt, latest, ports);
    if (!failed) {
      return run.hasJudged(found) ? newer.checkedBy(run) : newer;
    } else if (!run.name().equals(check)) {
      // Another run may have started before its links were up, so the check stays pending.
      return newer;
    }
    // A node that failed for not being up was not measured, and is checked again once it is up.
    return upSince == null || upSince.isAfter(run.startedAt())
        ? newer.withCheckState(changedAt, true, upSince, null, null)
        : newer.checked();
  }

  /** Ends the pending check, unless the run started before the node joined or rebooted. */
  KnownNode checkedBy(FinishedRun run) {
    return run.name().equals(check) || (changedAt != null && run.startedAt().isAfter(changedAt))
        ? checked()
        : this;
  }

  /** Whether a run has failed it since it joined or rebooted. */
  boolean hasFailedSinceChange() {
    return hasFailed()
        && requireNonNull(verdict).endedAt().isAfter(requireNonNullElse(changedAt, Instant.EPOCH));
  }

  int tries() {
    return retry == null ? 0 : retry.tries();
  }

  KnownNode checked() {
    return withCheckState(changedAt, false, null, null, null);
  }

  /** Records a join or a reboot. A check under way started before it, and no longer counts. */
  KnownNode changed(Instant now, boolean callsForCheck) {
    return withCheckState(now, callsForCheck, null, null, null);
  }

  KnownNode withReadiness(boolean isUp, Instant now) {
    Instant since = unchecked && isUp ? requireNonNullElse(upSince, now) : null;
    return withCheckState(changedAt, unchecked, since, check, retry);
  }

  KnownNode selectedAs(ObservedNode seen) {
    String boot = seen.bootId().isEmpty() ? bootId : seen.bootId();
    return new KnownNode(
        name, uid, boot, changedAt, unchecked, upSince, check, retry, null, verdict, figures);
  }

  KnownNode deselected(Instant at) {
    return new KnownNode(
        name, uid, bootId, changedAt, unchecked, null, null, null, at, verdict, figures);
  }

  private KnownNode withCheckState(
      @Nullable Instant changedAt,
      boolean unchecked,
      @Nullable Instant upSince,
      @Nullable String check,
      @Nullable Retry retry) {
    return new KnownNode(
        name, uid, bootId, changedAt, unchecked, upSince, check, retry, leftAt, verdict, figures);
  }
}
