package io.rdmabench.analysis.compare;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The passes that a node is compared with: its last, and its first, which shows a slow decline.
 *
 * @param firstWithNewPeers replaces the first in a run whose peers were all replaced since
 */
public record BaselineHistory(
    NodeBaseline first, @Nullable NodeBaseline firstWithNewPeers, NodeBaseline last) {

  public static BaselineHistory of(NodeBaseline only) {
    return new BaselineHistory(only, null, only);
  }

  /** The history after a pass. New peers may be there for one run only, so the first pass stays. */
  public BaselineHistory after(NodeBaselines run, NodeBaseline newest) {
    if (!run.isOfSameNode(first)) {
      return run.canUse(last) ? new BaselineHistory(last, null, newest) : of(newest);
    }
    NodeBaseline earliest = all().filter(run::canUse).findFirst().orElse(newest);
    return new BaselineHistory(first, run.canUse(first) ? firstWithNewPeers : earliest, newest);
  }

  /** The earliest pass that a run can be compared with, or else the last. */
  public NodeBaseline earliestFor(NodeBaselines run) {
    return all().filter(run::canUse).findFirst().orElse(last);
  }

  /** The earliest first. */
  public Stream<NodeBaseline> all() {
    return Stream.of(first, firstWithNewPeers, last).filter(Objects::nonNull);
  }
}
