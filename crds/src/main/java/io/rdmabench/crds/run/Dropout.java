package io.rdmabench.crds.run;

/** A node whose runner never started, died or fell silent, with the reason in its own words. */
public record Dropout(String node, Kind kind, String detail) {
  /** What became of the runner. */
  public enum Kind {
    ImageNotPulled,
    NotScheduled,
    NotStarted,
    Lost,
    /** Someone's job started on the node. */
    Busy
  }
}
