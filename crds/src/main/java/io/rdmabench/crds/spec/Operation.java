package io.rdmabench.crds.spec;

/** The verb that moves a message. */
public enum Operation {
  Write,
  Read,
  Send,
  WriteWithImmediate,
  FetchAdd,
  CompareSwap;

  public boolean isAtomic() {
    return this == FetchAdd || this == CompareSwap;
  }

  /** Whether data comes back from the server, which makes the operation a round trip. */
  public boolean fetches() {
    return this == Read || isAtomic();
  }

  /** Whether each message uses up a receive request, so that the server has work to do. */
  public boolean consumesReceive() {
    return this == Send || this == WriteWithImmediate;
  }
}
