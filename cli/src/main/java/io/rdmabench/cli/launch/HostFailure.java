package io.rdmabench.cli.launch;

import io.rdmabench.model.protocol.ExcludedNode;

/** Why a host has no runner, or no longer has one. */
public final class HostFailure extends Exception {
  private static final long serialVersionUID = 1;

  private final ExcludedNode.Kind kind;
  private final String remedy;

  public HostFailure(ExcludedNode.Kind kind, String detail, String remedy) {
    super(detail, null, false, false);
    this.kind = kind;
    this.remedy = remedy;
  }

  public ExcludedNode of(String node) {
    return new ExcludedNode(node, kind, String.valueOf(getMessage())).withRemedy(remedy);
  }
}
