package io.rdmabench.runner.agent;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.Step;
import java.util.List;
import java.util.function.Consumer;

/** Executes the steps of which this host is the client. Tests replace it with a simulation. */
public interface StepRunner {
  /** Returns when all the steps have ended. */
  void run(Assignment assignment, List<Step> steps, Consumer<Outcome> outcomes);

  void run(StorageStep step, Consumer<StorageOutcome> outcomes);

  List<SubnetSurvey> run(SurveyStep step, int round);

  /** This host, with the switches that it has heard by now. */
  Host host();

  /** Cancels the steps that a newer assignment forbids. It is called from another thread. */
  void applyCancellation(Assignment newer);
}
