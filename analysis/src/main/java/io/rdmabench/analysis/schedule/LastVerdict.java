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
 * What the last run that judged a node found. It is Unknown for one that none has measured.
 *
 * @param hadRdma whether any run has found an RDMA card in it
 */
public record LastVerdict(
    String run,
    Trigger trigger,
    Instant startedAt,
    Instant endedAt,
    NodeVerdict standing,
    List<Fault> faults,
    @Nullable Suspicion suspicion,
    boolean hadRdma) {

  /** The faults that only a comparison shows, and that a pass without one says nothing of. */
  private static final Set<String> RELATIVE =
      Set.of(Reason.BelowBaseline.name(), Reason.SlowStorageClient.name());

  /**
   * Timed runs' failures that the node had a part in, and that blame no single node: those of a
   * pair, a group, a rail or the whole fabric. The run and the reason are those of the last.
   *
   * @param peerUids of the other ends of those pairs, by name
   * @param droppedTests those that were below the baseline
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

  /** The standing to show, since a pass from before a suspicion no longer vouches for the node. */
  public NodeVerdict current() {
    return standing == NodeVerdict.Passed && suspicion != null ? NodeVerdict.Unknown : standing;
  }

  /**
   * The verdict after a run that had this node.
   *
   * @param uids of the nodes that the schedule knows, by name
   */
  static LastVerdict after(
      @Nullable LastVerdict earlier, FinishedRun run, NodeSummary found, Map<String, String> uids) {
    var own =
        new LastVerdict(
            run.name(),
            run.trigger(),
            run.startedAt(),
            run.endedAt(),
            found.standing(),
            found.faults(),
            run.suspicionOf(found, uids).orElse(null),
            run.hasMeasured(found)
                || !found.figures().isEmpty()
                || found.faults().stream().anyMatch(fault -> fault.device() != null)
                || (earlier != null && earlier.hadRdma));
    if (earlier == null) {
      return own;
    } else if (!run.hasJudged(found)) {
      return earlier.with(
          earlier.standing,
          earlier.faults,
          own.suspicion == null ? earlier.suspicion : own.suspicion.and(earlier.suspicion),
          own.hadRdma);
    }
    Suspicion stands =
        earlier.suspicion == null || run.clears(found, earlier.suspicion, uids)
            ? null
            : earlier.suspicion;
    List<Fault> unseen =
        earlier.faults.stream().filter(fault -> outlasts(fault, run, found)).toList();
    return unseen.isEmpty() || own.standing == NodeVerdict.Failed
        ? own.with(
            own.standing,
            Stream.concat(own.faults.stream(), unseen.stream()).toList(),
            stands,
            own.hadRdma)
        : earlier.with(NodeVerdict.Failed, unseen, stands, own.hadRdma);
  }

  /** A run that fails a node for something else may not have come to the comparison. */
  private static boolean outlasts(Fault fault, FinishedRun run, NodeSummary found) {
    return RELATIVE.contains(fault.reason())
        && (found.standing() == NodeVerdict.Failed
            ? found.faults().stream()
                .noneMatch(
                    newer ->
                        newer.reason().equals(fault.reason())
                            && Objects.equals(newer.test(), fault.test()))
            : !run.wouldShow(found.node(), Reason.valueOf(fault.reason()), fault.test()));
  }

  private LastVerdict with(
      NodeVerdict standing, List<Fault> faults, @Nullable Suspicion suspicion, boolean hadRdma) {
    return new LastVerdict(run, trigger, startedAt, endedAt, standing, faults, suspicion, hadRdma);
  }
}
