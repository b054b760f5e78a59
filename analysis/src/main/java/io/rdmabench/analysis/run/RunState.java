package io.rdmabench.analysis.run;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The input of {@link RunStateMachine}: all that is known of a run at one moment. The outcomes are
 * read on demand, since that is slow and seldom needed.
 */
public record RunState(
    Plan plan,
    RunCheckpoint checkpoint,
    RunnerSnapshot runners,
    boolean cancelled,
    Supplier<Stream<Outcome>> outcomes,
    Supplier<Stream<StorageOutcome>> storageOutcomes,
    FabricCache fabrics) {

  /** The hosts of the participants. */
  public List<Host> hosts() {
    return checkpoint.participants().stream().map(node -> runners.stateOf(node).host()).toList();
  }

  public List<SubnetSurvey> surveys() {
    return fabrics.surveysOf(this);
  }

  /** The nodes that the round still waits for. */
  List<String> unfinishedClients(Round round) {
    return checkpoint.withoutExcluded(round.clients()).stream()
        .filter(node -> runners.stateOf(node).finishedRound() < round.number())
        .toList();
  }

  Fabric fabric() {
    return fabrics.of(this);
  }

  RunState with(RunCheckpoint newer) {
    return new RunState(plan, newer, runners, cancelled, outcomes, storageOutcomes, fabrics);
  }
}
