package io.rdmabench.analysis.fabric;

import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.findings.Subject;
import io.rdmabench.crds.report.Finding;

/**
 * Where no resource marks the nodes that have RDMA, a run starts on all of them and leaves out the
 * plain ones.
 */
public final class PlainNodes {
  private PlainNodes() {}

  public static Finding finding(String node, String why) {
    return Reason.NodeWithoutRdma.about(
        Subject.node(node),
        "%s %s, and was left out.".formatted(node, why),
        "If it should be tested, choose the nodes with a selector, and such a node spoils the pass."
            + " The chart's runner.nodeSelector keeps runners off it.");
  }
}
