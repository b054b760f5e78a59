package io.rdmabench.model.protocol;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A node that a run has given up on, with the reason in its own words.
 *
 * @param cleanUpBy set if it had storage attached: how long the run waits for a clean-up on its
 *     node
 */
public record ExcludedNode(String node, Kind kind, String detail, @Nullable Instant cleanUpBy) {
  public ExcludedNode(String node, Kind kind, String detail) {
    this(node, kind, detail, null);
  }

  public ExcludedNode withCleanUpBy(Instant deadline) {
    return new ExcludedNode(node, kind, detail, deadline);
  }

  /** The runner of a busy node lives on, and cleans up itself. */
  public boolean needsCleanUpPod() {
    return cleanUpBy != null && kind != Kind.Busy;
  }

  /** What became of the runner. */
  public enum Kind {
    ImageNotPulled,
    NotScheduled,
    NotStarted,
    Lost,
    /** Someone's job started on the node. */
    Busy,
    /** The node turned out to have no RDMA, and nothing said that it should. */
    Plain
  }
}
