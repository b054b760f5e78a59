package io.rdmabench.analysis.compare;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The passes that a node, as it is now, is held against.
 *
 * @param firstWithNewPeers stands in for the first in a run whose peers were all replaced since
 */
public record BaselineHistory(
    NodeBaseline first, @Nullable NodeBaseline firstWithNewPeers, NodeBaseline last) {
  public static BaselineHistory of(NodeBaseline only) {
    return new BaselineHistory(only, null, only);
  }

  /** After a pass in this run. New peers may be there for one night, so the first pass stays. */
  public BaselineHistory after(NodeBaselines run, NodeBaseline newest) {
    if (!run.isOfSameNode(first)) {
      return run.isBoundBy(last) ? new BaselineHistory(last, null, newest) : of(newest);
    }
    return new BaselineHistory(
        first,
        run.isBoundBy(first)
            ? firstWithNewPeers
            : all().stream().filter(run::isBoundBy).findFirst().orElse(newest),
        newest);
  }

  /** The earliest that a run can be held to, or else the last. */
  public NodeBaseline earliestFor(NodeBaselines run) {
    return all().stream().filter(run::isBoundBy).findFirst().orElse(last);
  }

  /** The earliest first. */
  public List<NodeBaseline> all() {
    return Stream.of(first, firstWithNewPeers, last).filter(Objects::nonNull).toList();
  }
}
