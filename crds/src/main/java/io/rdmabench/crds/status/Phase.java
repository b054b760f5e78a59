package io.rdmabench.crds.status;

/** Where a run stands. The last four are final. */
public enum Phase {
  Queued,
  Starting,
  Running,
  Passed,
  Failed,
  Error,
  Cancelled;

  public boolean isFinal() {
    return compareTo(Passed) >= 0;
  }
}
