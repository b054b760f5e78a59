package io.rdmabench.runner.agent;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Executes this node's steps of each round once, however often its assignment comes. */
public final class RoundLoop {

  private final StepRunner runner;

  private final BlockingQueue<Assignment> assignments = new LinkedBlockingQueue<>();
  private Host reported;

  /** Where a runner's results go. Outcomes may arrive from several threads. */
  public interface ResultSink {
    /** Says how long one measurement of the coming round takes. */
    default void expectMeasuringTime(Duration measuringTime) {}

    void add(Outcome outcome);

    void add(StorageOutcome outcome);

    void add(SubnetSurvey survey);

    /** Replaces the host that was reported, by the end of the round. */
    void update(Host host);

    void finishRound(int round);
  }

  /** The host is the one that was reported first. */
  public RoundLoop(Host host, StepRunner runner) {
    reported = host;
    this.runner = runner;
  }

  /** Cancels what the assignment forbids, and queues its round. Any thread may call it. */
  public void offer(Assignment assignment) {
    runner.applyCancellation(assignment);
    assignments.add(assignment);
  }

  /** Works until it is interrupted. */
  public void run(ResultSink results) throws InterruptedException {
    for (int finished = 0; ; ) {
      Assignment assignment = assignments.take();
      if (assignment.round() > finished) {
        runRound(assignment, results);
        finished = assignment.round();
      }
    }
  }

  private void runRound(Assignment assignment, ResultSink results) {
    Assignment ours = assignment.onlyFor(reported.node());
    if (ours.hasSteps()) {
      results.expectMeasuringTime(longestMeasurement(ours));
      ours.surveySteps()
          .forEach(step -> runner.run(step, assignment.round()).forEach(results::add));
      runner.run(assignment, ours.steps(), results::add);
      ours.storageSteps().forEach(step -> runner.run(step, results::add));
    }
    Host host = runner.host();
    boolean hasNews = !host.equals(reported);
    if (hasNews) {
      reported = host;
      results.update(host);
    }
    // When a peer is dropped, our step may be removed before we see it. The run still waits for us
    // to finish the round.
    if (ours.hasSteps() || hasNews || !ours.dropped().isEmpty()) {
      results.finishRound(assignment.round());
    }
  }

  private static Duration longestMeasurement(Assignment ours) {
    long millis =
        ours.storageSteps().stream()
            .mapToLong(step -> step.work().duration().toMillis())
            .max()
            .orElse(0);
    for (Step step : ours.steps()) {
      for (Workload workload : ours.workloadsOf(step)) {
        millis = Math.max(millis, requireNonNullElse(workload.settings().durationMillis(), 0L));
      }
    }
    return Duration.ofMillis(millis);
  }
}
