package io.rdmabench.model.protocol;

import java.time.Duration;
import java.util.List;

/**
 * Has one node ask the InfiniBand subnets of its ports, each subnet once.
 *
 * @param recounts whether it only reads the counters again, of the subnets that it has discovered
 */
public record SurveyStep(String node, List<LocalPort> ports, boolean recounts) {
  /** A survey ends by then, with what it has. */
  public static final Duration TIME_LIMIT = Duration.ofMinutes(2);

  /** A port of that node. */
  public record LocalPort(String device, int port) {}
}
