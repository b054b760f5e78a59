package io.rdmabench.analysis.simulation;

import java.util.List;

/** What a simulated run's flows travel over. */
public interface Network {

  /** What each of these flows gets while they all run. */
  List<Carried> carry(List<Simulation.Flow> flows);

  /**
   * What one flow got.
   *
   * @param gbpsByQueuePair empty if it got no answer
   * @param stalls whether it stopped for a while
   */
  record Carried(List<Double> gbpsByQueuePair, double micros, boolean stalls) {
    static final Carried NOTHING = new Carried(List.of(), 0, false);

    double gbps() {
      return gbpsByQueuePair.stream().mapToDouble(Double::doubleValue).sum();
    }
  }
}
