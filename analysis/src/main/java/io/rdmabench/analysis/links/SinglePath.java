package io.rdmabench.analysis.links;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortPair;
import org.jspecify.annotations.Nullable;

/**
 * A flow whose data all takes one route in each direction.
 *
 * @param flowLabel absent on InfiniBand, where a pair has only one
 */
record SinglePath(PortPair pair, @Nullable Integer flowLabel) {
  static SinglePath of(Reading reading) {
    boolean hasOneLabel = reading.is(Experiment.Kind.OnePath) || reading.isTraced();
    return new SinglePath(reading.pair(), hasOneLabel ? reading.otherFlowLabel() : null);
  }
}
