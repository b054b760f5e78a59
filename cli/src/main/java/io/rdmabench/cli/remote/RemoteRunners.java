package io.rdmabench.cli.remote;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.run.RunnerSnapshot;
import io.rdmabench.analysis.run.RunnerSnapshot.CleanUpResult;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.run.Runners;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.ToRunner;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.workload.ControlAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * The runners of a run over ssh or srun, as the state machine sees them. They have all been
 * started.
 */
final class RemoteRunners implements Runners {
  final List<Outcome> outcomes = new ArrayList<>();
  final List<StorageOutcome> storageOutcomes = new ArrayList<>();

  private final RemoteHosts hosts;
  private final SequencedMap<String, RemoteRunner> runners = new LinkedHashMap<>();
  private final BusyHosts busy;
  private final Map<String, RemoteRunner> cleanUps = new HashMap<>();
  private final Map<String, ControlAddress> storageServers = new HashMap<>();

  RemoteRunners(RemoteHosts hosts, List<RemoteRunner> started, BusyHosts busy) {
    this.hosts = hosts;
    this.busy = busy;
    started.forEach(runner -> runners.put(runner.node, runner));
  }

  @Override
  public RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled) {
    var states = new HashMap<String, RunnerState>();
    var problems = new ArrayList<RunnerProblem>();
    for (RemoteRunner runner : runners.values()) {
      FromRunner.Ready ready = runner.ready;
      if (ready != null) {
        states.put(
            runner.node,
            new RunnerState(ready.host(), ready.address(), runner.finishedRound, 0, 0));
      }
      // A runner reports a job before the end of the round that it disturbed, so this is read
      // second.
      Optional.ofNullable(runner.failure)
          .or(
              () ->
                  busy.why(runner)
                      .map(why -> new ExcludedNode(runner.node, ExcludedNode.Kind.Busy, why + ".")))
          .ifPresent(exclusion -> problems.add(new RunnerProblem(exclusion, true)));
    }
    // The results of a round come before its end, so they are taken after the states.
    hosts.takeResults(outcomes, storageOutcomes);
    for (StoragePlan test : plan.storageTests()) {
      Optional.ofNullable(test.serverNode())
          .map(states::get)
          .ifPresent(server -> storageServers.put(test.name(), server.address()));
    }
    checkpoint.exclusions().forEach(this::leave);
    return new RunnerSnapshot(
        Instant.now(), states, problems, checkpoint.startedAt(), Map.of(), endedCleanUps());
  }

  @Override
  public void assign(List<Assignment> shards) {
    int position = 0;
    for (RemoteRunner runner : runners.values()) {
      Assignment own = shards.get(Assignment.shardOf(position++)).onlyFor(runner.node);
      runner.send(new ToRunner.Assign(own, Map.copyOf(storageServers)));
    }
  }

  /** The runner of a busy host stays, to report the end of its clean-up. */
  private void leave(ExcludedNode excluded) {
    RemoteRunner runner = requireNonNull(runners.get(excluded.node()));
    if (excluded.kind() != ExcludedNode.Kind.Busy) {
      runner.dismiss();
    }
    // One that a signal ended has cleaned up itself, and after scancel no other could be started.
    if (excluded.needsCleanUpRunner() && runner.hasEnded()) {
      cleanUps.computeIfAbsent(
          runner.node,
          node -> runner.leftBehind != null ? runner : hosts.start(node, new ToRunner.CleanUp()));
    }
  }

  private Map<String, CleanUpResult> endedCleanUps() {
    var results = new HashMap<String, CleanUpResult>();
    for (RemoteRunner cleanUp : cleanUps.values()) {
      ExcludedNode failure = cleanUp.failure;
      List<String> left = cleanUp.leftBehind;
      if (left != null) {
        results.put(cleanUp.node, new CleanUpResult(left.isEmpty(), String.join(" ", left)));
      } else if (failure != null) {
        results.put(cleanUp.node, new CleanUpResult(false, failure.detail()));
      }
    }
    return results;
  }
}
