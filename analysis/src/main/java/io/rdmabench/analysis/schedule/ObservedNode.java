package io.rdmabench.analysis.schedule;

import io.rdmabench.analysis.select.NodeInfo;
import java.time.Instant;

/**
 * A node as it is now.
 *
 * @param bootId changes when it reboots; empty until its kubelet has said
 */
public record ObservedNode(NodeInfo node, String bootId, Instant createdAt) {
  /** It changes when the node is registered anew. */
  public String uid() {
    return node.uid();
  }
}
