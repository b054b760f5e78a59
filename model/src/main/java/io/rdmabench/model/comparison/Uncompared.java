package io.rdmabench.model.comparison;

import org.jspecify.annotations.Nullable;

/**
 * A part of one run that has no like in the other.
 *
 * @param test set for a test's workloads
 * @param node set for a node's ports, and for the storage figures that it has lost
 */
public record Uncompared(
    GapKind kind, @Nullable String test, @Nullable String node, String message) {
  /** Why there is nothing to hold it against. */
  public enum GapKind {
    /** The later run should have had this figure: it had the node, or asked for the test. */
    Lost,
    OtherSettings,
    OnlyLater,
    OnlyEarlier
  }

  public String describe() {
    return message;
  }
}
