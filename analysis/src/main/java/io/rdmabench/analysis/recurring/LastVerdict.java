package io.rdmabench.analysis.recurring;

import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.judge.NodeDigest;
import io.rdmabench.analysis.judge.NodeDigest.Fault;
import io.rdmabench.analysis.judge.NodeDigest.Standing;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the last run that judged a node found. It is Unknown for one that none has measured. */
public record LastVerdict(
    String run,
    Trigger trigger,
    Instant startedAt,
    Instant endedAt,
    Standing standing,
    List<Fault> faults,
    @Nullable Suspicion suspicion) {

  /**
   * A timed run's failure that the node had a part in, and that blames no single node: that of a
   * pair, a group, a rail or the whole fabric. It stands until a timed run judges the node.
   */
  public record Suspicion(String run, String reason) {}

  /** The standing to show, since a pass from before a suspicion no longer vouches for the node. */
  public Standing current() {
    return standing == Standing.Passed && suspicion != null ? Standing.Unknown : standing;
  }

  /** The verdict after a run that had this node. */
  static LastVerdict after(@Nullable LastVerdict earlier, EndedRun run, NodeDigest found) {
    var own =
        new LastVerdict(
            run.name(),
            run.trigger(),
            run.startedAt(),
            run.endedAt(),
            found.standing(),
            found.faults(),
            run.suspicionOf(found).orElse(null));
    if (earlier == null) {
      return own;
    } else if (!run.hasJudged(found)) {
      return own.suspicion == null
          ? earlier
          : earlier.with(earlier.standing, earlier.faults, own.suspicion);
    }
    return run.trigger() == Trigger.Time ? own : earlier.checkedBy(own);
  }

  /** A check has no baseline, and so cannot tell that a drop against one is over. */
  private LastVerdict checkedBy(LastVerdict check) {
    List<Fault> unseen =
        faults.stream()
            .filter(fault -> fault.reason().equals(Reason.BelowBaseline.name()))
            .toList();
    return unseen.isEmpty() || check.standing == Standing.Failed
        ? check.with(
            check.standing,
            Stream.concat(check.faults.stream(), unseen.stream()).toList(),
            suspicion)
        : with(Standing.Failed, unseen, suspicion);
  }

  private LastVerdict with(Standing standing, List<Fault> faults, @Nullable Suspicion suspicion) {
    return new LastVerdict(run, trigger, startedAt, endedAt, standing, faults, suspicion);
  }
}
