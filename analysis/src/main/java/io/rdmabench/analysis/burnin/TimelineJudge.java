package io.rdmabench.analysis.burnin;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.diagnose.HostIssue;
import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.PortLimit;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.results.PassRemarks;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.timeline.PortHistory;
import io.rdmabench.model.timeline.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The judge's part that reads timelines: those of the burn-ins, and of tests with marks for their
 * ports.
 */
public final class TimelineJudge {
  private final Plan plan;
  private final OutcomeReader outcomes;
  private final Investigation found;
  private final RunCheckpoint checkpoint;
  private final CounterRules counters;
  private final List<ResultSeries> burnIns;
  private final Set<String> unclearedNodes = new HashSet<>();

  public TimelineJudge(
      Plan plan,
      Fabric fabric,
      OutcomeReader outcomes,
      Investigation found,
      RunCheckpoint checkpoint) {
    this.plan = plan;
    this.outcomes = outcomes;
    this.found = found;
    this.checkpoint = checkpoint;
    counters = new CounterRules(fabric);
    burnIns =
        outcomes.table().series().stream().filter(series -> series.timeline().isPresent()).toList();
    for (ResultSeries series : burnIns) {
      var words = new TimelineWords(series.timeline().orElseThrow(), series);
      portsIn(words.timeline()).forEach(port -> counters.check(port, words));
    }
  }

  /** Whether a burn-in has begun. */
  public boolean hasBurnIn() {
    return !burnIns.isEmpty();
  }

  /** Makes the first pass that missed an expectation the reading that is checked. */
  public void putMissesFirst() {
    burnIns.forEach(series -> series.grade(remarksOn(series)::withMissFirst));
  }

  /** The issues that the counters show, of which those of a burn-in also say when. */
  public Stream<HostIssue> withTimes(Stream<HostIssue> issues) {
    Set<List<Object>> own = counters.issues.stream().map(TimelineJudge::keyOf).collect(toSet());
    return Stream.concat(
        counters.issues.stream(), issues.filter(issue -> !own.contains(keyOf(issue))));
  }

  /** Grades the rows whose earlier passes went badly. Call it once, after the other grading. */
  public List<Finding> findings() {
    var findings = new ArrayList<Finding>();
    for (ResultSeries series : burnIns) {
      Timeline timeline = series.timeline().orElseThrow();
      Examination exam = found.examinationOf(outcomes.criteriaOf(series.workload()));
      var slow =
          new SlowPasses(
              exam,
              timeline,
              remarksOn(series),
              (port, round) ->
                  checkpoint.runsBesideJobs()
                      || outcomes.counters().carriedForeignTraffic(port, round));
      findings.addAll(
          new PassFindings(exam, timeline, slow, found.faults(), counters.flapped).findings);
    }
    for (TestPlan test : plan.tests()) {
      for (PortLimit mark : test.portLimits()) {
        var check =
            new PortLimitCheck(
                test.name(), mark, timelinesOf(mark.workloads()).flatMap(this::portsIn));
        findings.addAll(check.findings);
        unclearedNodes.addAll(check.unclearedNodes);
      }
      stopped(test).ifPresent(findings::add);
    }
    return findings;
  }

  /** Those with a port that missed a mark. */
  public Set<String> unclearedNodes() {
    return unclearedNodes;
  }

  private Optional<Finding> stopped(TestPlan test) {
    Duration measured =
        timelinesOf(test.workloads())
            .map(Timeline::measuredTime)
            .reduce(Duration.ZERO, Duration::plus);
    if (test.burnIn() == null
        || checkpoint.stop() == null
        || measured.compareTo(test.burnIn()) >= 0) {
      return Optional.empty();
    }
    return Optional.of(
        Reason.BurnInStopped.about(
            Subject.RUN.inTest(test.name()),
            "The burn-in %s was stopped after %s of its %s."
                .formatted(test.name(), Times.format(measured), Times.format(test.burnIn()))));
  }

  private Stream<Timeline> timelinesOf(List<Integer> workloads) {
    return workloads.stream()
        .map(plan.workloads()::get)
        .flatMap(workload -> outcomes.timelineOf(WorkloadId.of(workload)).stream());
  }

  private Stream<PortHistory> portsIn(Timeline timeline) {
    Set<String> busy = checkpoint.busyNodes();
    return timeline.ports().stream().filter(each -> !busy.contains(each.port().node()));
  }

  private PassRemarks remarksOn(ResultSeries series) {
    return outcomes.readings().passRemarksOf(series.workload());
  }

  private static List<Object> keyOf(HostIssue issue) {
    return List.of(issue.reason(), issue.subject());
  }
}
