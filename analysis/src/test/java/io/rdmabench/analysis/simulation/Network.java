package io.rdmabench.analysis.simulation;

import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import java.util.List;

/** What a simulated run's flows travel over. */
public interface Network {

  /** What each of these flows gets while they all run. */
  List<Carried> carry(List<Simulation.Flow> flows);

  /** What a node learns when it asks the switches. */
  default List<SubnetSurvey> survey(SurveyStep step, int round) {
    return List.of();
  }

  /** What the sender of a flow traces. */
  default List<FlowRoute> trace(Endpoint from, Endpoint to, PathAttributes path, int otherLabels) {
    return List.of();
  }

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
