package io.rdmabench.analysis.schedule;

import io.rdmabench.analysis.select.NodeInfo;
import java.time.Instant;

/**
 * A node as the API server shows it now.
 *
 * @param bootId changes when it reboots; empty until its kubelet has reported one
 */
public record ObservedNode(NodeInfo node, String bootId, Instant createdAt) {
  public String name() {
    return node.name();
  }

  /** The UID, which changes when the node is registered again. */
  public String uid() {
    return node.uid();
  }
}
