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
 * What a schedule remembers of one of its nodes. It needs none of the runs that it came from, and
 * only a run that judged this node changes its verdict or settles its check.
 *
 * @param changedAt when it was seen to have joined or rebooted; absent if it was there from the
 *     start
 * @param unchecked whether a check is owed to it
 * @param upSince while it is unchecked, since when it has been ready with its resources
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
  private static final Duration FIRST_BACKOFF = Duration.ofSeconds(15);
  private static final Duration MAX_BACKOFF = Duration.ofHours(6);

  /**
   * When a check that is still owed may start again.
   *
   * @param tries how many checks have given no verdict on the node
   */
  public record Retry(int tries, String lastCheck, Instant at) {}

  /** What its ports did in the last run that measured them. */
  public record LastFigures(Trigger trigger, List<NodeSummary.PortResult> ports) {}

  /** A node that nothing is owed to, and nothing is known of. */
  public static KnownNode of(ObservedNode seen) {
    return new KnownNode(
        seen.node().name(),
        seen.uid(),
        seen.bootId(),
        null,
        false,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  public boolean hasFailed() {
    return verdict != null && verdict.standing() == NodeVerdict.Failed;
  }

  /** The run whose failure it had a part in, and has not been cleared of. */
  public Optional<String> failedRun() {
    return Optional.ofNullable(verdict)
        .flatMap(
            last ->
                hasFailed()
                    ? Optional.of(last.run())
                    : Optional.ofNullable(last.suspicion()).map(LastVerdict.Suspicion::run));
  }

  public boolean hasShownRdma() {
    return verdict != null && verdict.hadRdma();
  }

  /** A check stays owed to a node that the template has let go, but waits for its return. */
  public boolean awaitsCheck() {
    return unchecked && leftAt == null;
  }

  public boolean isBackingOff(Instant now) {
    return retry != null && now.isBefore(retry.at());
  }

  public KnownNode withCheck(String check) {
    return owed(changedAt, unchecked, upSince, check, retry);
  }

  /** Its check is over, and is still owed. Each wait is four times the last. */
  public KnownNode afterInconclusiveCheck(String check, Instant now) {
    Duration wait =
        Collections.min(
            List.of(FIRST_BACKOFF.multipliedBy(1L << (2 * Math.min(tries(), 10))), MAX_BACKOFF));
    return owed(changedAt, unchecked, upSince, null, new Retry(tries() + 1, check, now.plus(wait)));
  }

  /** After a run that had this node. */
  KnownNode after(FinishedRun run, NodeSummary found, Map<String, String> uids) {
    if (verdict != null && run.endedAt().isBefore(verdict.endedAt())) {
      return this;
    }
    boolean failed = found.standing() == NodeVerdict.Failed;
    var newer =
        new KnownNode(
            name,
            uid,
            bootId,
            changedAt,
            unchecked,
            upSince,
            check,
            retry,
            leftAt,
            LastVerdict.after(verdict, run, found, uids),
            failed || !found.figures().isEmpty()
                ? new LastFigures(run.trigger(), found.figures())
                : figures);
    if (!failed) {
      return run.hasJudged(found) ? newer.settledBy(run) : newer;
    } else if (!run.name().equals(check)) {
      // That run may have met it before its links were up.
      return newer;
    }
    // One that failed for not being up has not been measured, and is checked again once it is up.
    return upSince == null || upSince.isAfter(run.startedAt())
        ? newer.owed(changedAt, true, upSince, null, null)
        : newer.checked();
  }

  /** A run from before the change settles nothing. */
  KnownNode settledBy(FinishedRun run) {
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
    return owed(changedAt, false, null, null, null);
  }

  /** A check that is under way started before the change, and so does not count. */
  KnownNode changed(Instant now, boolean callsForCheck) {
    return owed(now, callsForCheck, null, null, null);
  }

  KnownNode up(boolean isUp, Instant now) {
    return owed(
        changedAt,
        unchecked,
        unchecked && isUp ? requireNonNullElse(upSince, now) : null,
        check,
        retry);
  }

  KnownNode as(ObservedNode seen) {
    return new KnownNode(
        name,
        uid,
        seen.bootId().isEmpty() ? bootId : seen.bootId(),
        changedAt,
        unchecked,
        upSince,
        check,
        retry,
        null,
        verdict,
        figures);
  }

  KnownNode left(Instant at) {
    return new KnownNode(
        name, uid, bootId, changedAt, unchecked, null, null, null, at, verdict, figures);
  }

  private KnownNode owed(
      @Nullable Instant changedAt,
      boolean unchecked,
      @Nullable Instant upSince,
      @Nullable String check,
      @Nullable Retry retry) {
    return new KnownNode(
        name, uid, bootId, changedAt, unchecked, upSince, check, retry, leftAt, verdict, figures);
  }
}
