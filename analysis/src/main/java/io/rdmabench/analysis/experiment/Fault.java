package io.rdmabench.analysis.experiment;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.workload.PortId;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the experiments have proved against one part.
 *
 * @param port the part itself, or one of its ports
 * @param direction present if only one is affected
 * @param typical a low reading that stands for all
 * @param pairs how many pairs it slowed
 * @param experiments those that showed it, the earliest first
 */
public record Fault(
    Scope scope,
    PortId port,
    Finding.@Nullable Direction direction,
    Examination examination,
    Reading typical,
    long pairs,
    List<Reading> experiments) {

  /** The part that is at fault. */
  public enum Scope {
    PORT,
    INTERMITTENT_PORT,
    /** A cable or a PCIe link that several ports of a node share. */
    SHARED_LINK,
    /** A topology group's switch or uplinks, on one rail. */
    GROUP,
    RAIL,
    /** Everything, in one workload. */
    FABRIC,
    /** The way between two ports that both do well with others. */
    PATH,
    /** Either of two ports or the way between them: there are too few good peers to tell. */
    PAIR,
    INTERMITTENT_PAIR
  }

  public Fault withScope(Scope other) {
    return new Fault(other, port, direction, examination, typical, pairs, experiments);
  }

  static long countPairs(Stream<Reading> readings) {
    return readings.map(Reading::pair).distinct().count();
  }

  static Finding.@Nullable Direction directionOf(Collection<End.DataFlow> flows) {
    boolean outbound = flows.contains(End.DataFlow.OUT);
    return outbound == flows.contains(End.DataFlow.IN)
        ? null
        : outbound ? Finding.Direction.Outbound : Finding.Direction.Inbound;
  }
}
