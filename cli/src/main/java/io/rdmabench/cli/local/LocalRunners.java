package io.rdmabench.cli.local;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.RunnerSnapshot;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.run.Runners;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.runner.agent.Outcomes;
import io.rdmabench.runner.agent.SwitchWatcher;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The runners of a run with no cluster. This process measures each round itself. */
final class LocalRunners implements Runners {
  final List<Outcome> outcomes = new CopyOnWriteArrayList<>();
  final List<StorageOutcome> storageOutcomes = new CopyOnWriteArrayList<>();
  final List<SubnetSurvey> surveys = new ArrayList<>();
  private final LocalHosts hosts;
  private final SwitchWatcher switches;
  private final Signals signals;
  private final Consumer<String> progress;
  private Assignment assigned = Assignment.STOP;
  private int finishedRound;

  LocalRunners(
      LocalHosts hosts, SwitchWatcher switches, Signals signals, Consumer<String> progress) {
    this.hosts = hosts;
    this.switches = switches;
    this.signals = signals;
    this.progress = progress;
  }

  @Override
  public RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled) {
    if (checkpoint.stop() != null) {
      // Another thread has called it too, but the verdict must wait for the clean-up.
      hosts.stop();
    }
    var states = new HashMap<String, RunnerState>();
    for (Host host : hosts()) {
      states.put(host.node(), new RunnerState(host, hosts.peerAddress(), finishedRound, 0, 0));
    }
    return new RunnerSnapshot(
        Instant.now(), states, lostPeer(), checkpoint.startedAt(), Map.of(), Map.of());
  }

  @Override
  public void assign(List<Assignment> shards) {
    assigned = shards.getFirst();
  }

  /** Carries out the round that was last assigned, and first says what it is. */
  void measure(String description) {
    Assignment assignment = assigned;
    if (assignment.round() > finishedRound) {
      progress.accept(description);
      assignment.surveySteps().forEach(step -> survey(step, assignment.round()));
      if (assignment.surveySteps().isEmpty()) {
        hosts.run(assignment, this::add);
      }
      assignment.storageSteps().forEach(step -> hosts.run(step, this::addStorage));
      finishedRound = assignment.round();
    }
  }

  /** This host comes first, with the switches that it has heard. */
  List<Host> hosts() {
    return Stream.concat(Stream.of(switches.host()), hosts.all().stream().skip(1)).toList();
  }

  /** Any thread may call it. */
  void stop() {
    switches.applyCancellation(Assignment.STOP);
    hosts.stop();
  }

  /** The peer takes no such step, since a server lets its clients only measure. */
  private void survey(SurveyStep step, int round) {
    if (step.node().equals(hosts.names().getFirst())) {

      surveys.addAll(switches.run(step, round));
    }
  }

  private void add(Outcome outcome) {
    progress.accept((outcome.retest() ? "retest: " : "") + Outcomes.describe(outcome));
    outcomes.add(outcome);
  }

  /** A terminal's Ctrl-C reaches fio too, which then fails or reports a run that was cut short. */
  private void addStorage(StorageOutcome outcome) {
    boolean comesFromFio =
        outcome instanceof StorageOutcome.Io
            || (outcome instanceof StorageOutcome.Failure failure
                && failure.cause() == StorageOutcome.Cause.StorageSetupFailed);
    if (!(comesFromFio && signals.received())) {
      progress.accept(outcome.describe());
      storageOutcomes.add(outcome);
    }
  }

  /**
   * A peer that was lost is excluded, so that later rounds do not each wait for it. A perftest
   * server is not a runner, and is never excluded.
   */
  private List<RunnerProblem> lostPeer() {
    Host peer = hosts.all().getLast();
    for (Outcome outcome : outcomes) {
      if (outcome instanceof Problem lost
          && lost.cause() == Problem.Cause.PeerLost
          && !peer.isOpaque()) {
        var exclusion = new ExcludedNode(peer.node(), ExcludedNode.Kind.Lost, lost.message());
        return List.of(new RunnerProblem(exclusion, true));
      }
    }
    return List.of();
  }
}
