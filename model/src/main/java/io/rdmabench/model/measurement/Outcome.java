package io.rdmabench.model.measurement;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Workload;
import org.jspecify.annotations.Nullable;

/** The result of one workload on one pair: a measurement, or the problem that prevented it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
@JsonSubTypes({@JsonSubTypes.Type(Measurement.class), @JsonSubTypes.Type(Problem.class)})
public sealed interface Outcome permits Measurement, Problem {
  String test();

  long messageSizeBytes();

  int queuePairs();

  Endpoint client();

  Endpoint server();

  int round();

  boolean retest();

  @Nullable Experiment experiment();

  /** Whether it is a reading of the test's own workload, as all but some experiments are. */
  default boolean keepsSettings() {
    Experiment experiment = experiment();
    return experiment == null || (experiment.keepsSettings() && !experiment.ofCollective());
  }

  default boolean is(Experiment.Kind kind) {
    Experiment experiment = experiment();
    return experiment != null && experiment.kind() == kind;
  }

  @Nullable Observations clientObservations();

  @Nullable Observations serverObservations();

  default PortPair pair() {
    return new PortPair(client().id(), server().id());
  }

  default String workloadLabel() {
    return this instanceof Measurement measured
        ? new Workload(test(), messageSizeBytes(), queuePairs(), measured.settings()).label()
        : Workload.label(test(), messageSizeBytes(), queuePairs());
  }

  default String pairLabel() {
    return client().label() + " → " + server().label();
  }
}
