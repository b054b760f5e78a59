package io.rdmabench.runner.agent;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.runner.agent.StepExecutor.LocalStep;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Executes steps on this host's devices and storage, and logs each outcome.
 *
 * @param storageServers gives the runner that measures the server's own disk in a storage test
 */
public record HostStepRunner(
    StepExecutor verbs,
    StorageStepExecutor storage,
    SwitchWatcher switches,
    Function<String, @Nullable ControlAddress> storageServers,
    Consumer<String> log)
    implements StepRunner {
  @Override
  public void run(Assignment assignment, List<Step> steps, Consumer<Outcome> outcomes) {
    List<LocalStep> asClient =
        steps.stream().map(step -> new LocalStep(step, true, step.serverAddress())).toList();
    Consumer<Outcome> logged = outcome -> log.accept(Outcomes.describe(outcome));
    verbs.run(assignment, asClient, logged.andThen(outcomes));
  }

  @Override
  public void run(StorageStep step, Consumer<StorageOutcome> outcomes) {
    Consumer<StorageOutcome> logged = outcome -> log.accept(outcome.describe());
    storage.run(step, storageServers.apply(step.work().test()), logged.andThen(outcomes));
  }

  @Override
  public List<SubnetSurvey> run(SurveyStep step, int round) {
    return switches.run(step, round);
  }

  @Override
  public Host host() {
    return switches.host();
  }

  @Override
  public void applyCancellation(Assignment newer) {
    switches.applyCancellation(newer);
    verbs.applyCancellation(newer);
    storage.applyCancellation(newer);
  }
}
