package io.rdmabench.model.protocol;

import java.time.Duration;
import java.util.List;

/**
 * Has one node ask the InfiniBand subnets of its ports, each subnet once.
 *
 * @param recounts whether it only reads the counters again, of the subnets that it has discovered
 * @param timeLimitMillis it ends by then, with what it has
 */
public record SurveyStep(
    String node, List<LocalPort> ports, boolean recounts, long timeLimitMillis) {
  /** Unless the run is short of time. */
  public static final Duration TIME_LIMIT = Duration.ofMinutes(2);

  public SurveyStep(String node, List<LocalPort> ports, boolean recounts) {
    this(node, ports, recounts, TIME_LIMIT.toMillis());
  }

  /** A port of that node. */
  public record LocalPort(String device, int port) {}
}
