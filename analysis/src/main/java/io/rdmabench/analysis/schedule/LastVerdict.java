package io.rdmabench.analysis.schedule;

import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.Fault;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A node's verdict in the last run that judged it. It is Unknown if no run has measured the node.
 *
 * @param hadRdma whether any run has found an RDMA card in it
 */
public record LastVerdict(
    String run,
    Trigger trigger,
    Instant startedAt,
    Instant endedAt,
    NodeVerdict result,
    List<Fault> faults,
    @Nullable Suspicion suspicion,
    boolean hadRdma) {

  /** The faults that only a comparison finds. A pass without that comparison does not end them. */
  private static final Set<String> FOUND_BY_COMPARISON =
      Set.of(Reason.BelowBaseline.name(), Reason.SlowStorageClient.name());

  /**
   * Failures of timed runs that involved the node but blamed no single one: those of a pair, a
   * group, a rail or the whole fabric. The run and the reason are those of the last such failure.
   *
   * @param peerUids of the other ends of those pairs, by name
   * @param droppedTests the tests that were below the baseline
   */
  public record Suspicion(
      String run, String reason, Map<String, String> peerUids, Set<String> droppedTests) {
    Suspicion and(@Nullable Suspicion earlier) {
      if (earlier == null) {
        return this;
      }
      var peers = new HashMap<>(earlier.peerUids);
      peers.putAll(peerUids);
      var tests = new HashSet<>(earlier.droppedTests);
      tests.addAll(droppedTests);
      return new Suspicion(run, reason, peers, tests);
    }
  }

  /** The verdict to show. A pass from before a suspicion counts as Unknown. */
  public NodeVerdict current() {
    return result == NodeVerdict.Passed && suspicion != null ? NodeVerdict.Unknown : result;
  }

  Optional<String> failedRun() {
    return result == NodeVerdict.Failed
        ? Optional.of(run)
        : Optional.ofNullable(suspicion).map(Suspicion::run);
  }

  /**
   * The verdict after a run that had this node.
   *
   * @param uids of the nodes that the schedule knows, by name
   */
  static LastVerdict after(
      @Nullable LastVerdict earlier, FinishedRun run, NodeSummary found, Map<String, String> uids) {
    boolean hadRdma =
        run.hasMeasured(found)
            || !found.ports().isEmpty()
            || found.faults().stream().anyMatch(fault -> fault.device() != null)
            || (earlier != null && earlier.hadRdma);
    Suspicion suspicion = run.suspicionOf(found, uids);
    var faults = new ArrayList<>(found.faults());
    if (earlier != null) {
      if (!run.hasJudged(found)) {
        suspicion = suspicion == null ? earlier.suspicion : suspicion.and(earlier.suspicion);
        return earlier.with(earlier.result, earlier.faults, suspicion, hadRdma);
      }
      boolean cleared = earlier.suspicion != null && run.clears(found, earlier.suspicion, uids);
      suspicion = cleared ? null : earlier.suspicion;
      List<Fault> remaining =
          earlier.faults.stream().filter(fault -> remains(fault, run, found)).toList();
      if (!remaining.isEmpty() && found.verdict() != NodeVerdict.Failed) {
        return earlier.with(NodeVerdict.Failed, remaining, suspicion, hadRdma);
      }
      faults.addAll(remaining);
    }
    return new LastVerdict(
        run.name(),
        run.trigger(),
        run.startedAt(),
        run.endedAt(),
        found.verdict(),
        faults,
        suspicion,
        hadRdma);
  }

  /**
   * Whether an earlier fault remains, because this run did not repeat the comparison that found it.
   * A run that fails the node for another reason may not have reached that comparison.
   */
  private static boolean remains(Fault fault, FinishedRun run, NodeSummary found) {
    if (!FOUND_BY_COMPARISON.contains(fault.reason())) {
      return false;
    } else if (found.verdict() != NodeVerdict.Failed) {
      return !run.couldDetect(found.node(), Reason.valueOf(fault.reason()), fault.test());
    }
    return found.faults().stream()
        .filter(newer -> newer.reason().equals(fault.reason()))
        .noneMatch(newer -> Objects.equals(newer.test(), fault.test()));
  }

  private LastVerdict with(
      NodeVerdict result, List<Fault> faults, @Nullable Suspicion suspicion, boolean hadRdma) {
    return new LastVerdict(run, trigger, startedAt, endedAt, result, faults, suspicion, hadRdma);
  }
}
