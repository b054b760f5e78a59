package io.rdmabench.model.comparison;

import org.jspecify.annotations.Nullable;

/**
 * A part of one run that has no counterpart in the other.
 *
 * @param test set for a test's workloads
 * @param node set for a node's ports and storage tests
 */
public record Uncompared(
    GapKind kind, @Nullable String test, @Nullable String node, String message) {
  /** Why it could not be compared. */
  public enum GapKind {
    /** The later run should have had this value: it had the node, or asked for the test. */
    Lost,
    OtherSettings,
    OnlyLater,
    OnlyEarlier
  }
}
