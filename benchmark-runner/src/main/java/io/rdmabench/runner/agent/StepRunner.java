package io.rdmabench.runner.agent;

import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.Step;
import java.util.List;
import java.util.function.Consumer;

/** Executes the steps of which this host is the client. Tests replace it with a simulation. */
public interface StepRunner {
  /** Returns when all the steps have ended. */
  void run(Assignment assignment, List<Step> steps, Consumer<Outcome> outcomes);

  void run(StorageStep step, Consumer<StorageOutcome> outcomes);

  /** Cancels the steps that a newer assignment forbids. It is called from another thread. */
  void applyCancellation(Assignment newer);
}
