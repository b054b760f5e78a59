package io.rdmabench.model.protocol;

import java.util.List;

/**
 * Has one node ask the InfiniBand subnets of its ports, each subnet once.
 *
 * @param recounts whether it only reads the counters again, of the subnets that it has discovered
 */
public record SurveyStep(String node, List<LocalPort> ports, boolean recounts) {
  /** A port of that node. */
  public record LocalPort(String device, int port) {}
}
