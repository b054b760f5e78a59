package io.rdmabench.crds.spec;

/**
 * The kind of queue pair (reliable connected, unreliable connected or unreliable datagram), or TCP
 * sockets in their place.
 */
public enum Transport {
  RC,
  UC,
  UD,
  TCP;

  /** Whether what is lost is sent again. */
  public boolean reliable() {
    return this == RC || this == TCP;
  }

  /** Whether a queue pair has one fixed peer. Otherwise each message is a datagram of one MTU. */
  public boolean connected() {
    return this != UD;
  }

  /** Whether the receiver checks packet sequence numbers, so that messages arrive in order. */
  public boolean ordered() {
    return this != UD;
  }

  /** Whether it is one of verbs. TCP is the kernel's, and the CPU is usually its limit. */
  public boolean isRdma() {
    return this != TCP;
  }

  /** What the field queuePairs counts. */
  public String streamNoun() {
    return isRdma() ? "queue pair" : "connection";
  }
}
