package io.rdmabench.model.protocol;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A node that takes no further part in a run, and why.
 *
 * @param cleanUpBy until when the run waits for a clean-up on the node; set only if it was in a
 *     storage test
 * @param remedy set where the usual one for its kind does not fit
 */
public record ExcludedNode(
    String node, Kind kind, String detail, @Nullable Instant cleanUpBy, @Nullable String remedy) {
  public ExcludedNode(String node, Kind kind, String detail) {
    this(node, kind, detail, null, null);
  }

  public ExcludedNode withRemedy(String fitting) {
    return new ExcludedNode(node, kind, detail, cleanUpBy, fitting);
  }

  public ExcludedNode withCleanUpBy(Instant deadline) {
    return new ExcludedNode(node, kind, detail, deadline, remedy);
  }

  /** Whether a new runner must clean up. A busy node's runner is alive, and does so itself. */
  public boolean needsCleanUpRunner() {
    return cleanUpBy != null && kind != Kind.Busy;
  }

  /** Why the node was excluded. */
  public enum Kind {
    ImageNotPulled,
    NotScheduled,
    /** ssh or srun did not get as far as a shell on the host. */
    Unreachable,
    NotStarted,
    Lost,
    /** Someone's job started on the node. */
    Busy,
    /** The node turned out to have no RDMA, and nothing said that it should. */
    Plain
  }
}
