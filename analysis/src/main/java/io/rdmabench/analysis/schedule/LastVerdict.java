package io.rdmabench.analysis.schedule;

import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.Fault;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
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

  /**
   * The verdict after a run that had this node.
   *
   * @param uids of the nodes that the schedule knows, by name
   */
  static LastVerdict after(
      @Nullable LastVerdict earlier, FinishedRun run, NodeSummary found, Map<String, String> uids) {
    var latest =
        new LastVerdict(
            run.name(),
            run.trigger(),
            run.startedAt(),
            run.endedAt(),
            found.verdict(),
            found.faults(),
            run.suspicionOf(found, uids).orElse(null),
            run.hasMeasured(found)
                || !found.ports().isEmpty()
                || found.faults().stream().anyMatch(fault -> fault.device() != null)
                || (earlier != null && earlier.hadRdma));
    if (earlier == null) {
      return latest;
    } else if (!run.hasJudged(found)) {
      return earlier.with(
          earlier.result,
          earlier.faults,
          latest.suspicion == null ? earlier.suspicion : latest.suspicion.and(earlier.suspicion),
          latest.hadRdma);
    }
    Suspicion suspicion =
        earlier.suspicion == null || run.clears(found, earlier.suspicion, uids)
            ? null
            : earlier.suspicion;
    List<Fault> remaining =
        earlier.faults.stream().filter(fault -> remains(fault, run, found)).toList();
    return remaining.isEmpty() || latest.result == NodeVerdict.Failed
        ? latest.with(
            latest.result,
            Stream.concat(latest.faults.stream(), remaining.stream()).toList(),
            suspicion,
            latest.hadRdma)
        : earlier.with(NodeVerdict.Failed, remaining, suspicion, latest.hadRdma);
  }

  /**
   * Whether an earlier fault remains, because this run did not repeat the comparison that found it.
   * A run that fails the node for another reason may not have reached that comparison.
   */
  private static boolean remains(Fault fault, FinishedRun run, NodeSummary found) {
    return FOUND_BY_COMPARISON.contains(fault.reason())
        && (found.verdict() == NodeVerdict.Failed
            ? found.faults().stream()
                .noneMatch(
                    newer ->
                        newer.reason().equals(fault.reason())
                            && Objects.equals(newer.test(), fault.test()))
            : !run.couldDetect(found.node(), Reason.valueOf(fault.reason()), fault.test()));
  }

  private LastVerdict with(
      NodeVerdict result, List<Fault> faults, @Nullable Suspicion suspicion, boolean hadRdma) {
    return new LastVerdict(run, trigger, startedAt, endedAt, result, faults, suspicion, hadRdma);
  }
}
