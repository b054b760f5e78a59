package io.rdmabench.analysis.judge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pair that was slow or failed in one workload.
 *
 * @param missedThreshold absent if it failed, or is slow relative to its reference
 */
record SlowPair(WorkloadGrader grader, PairResult row, @Nullable Double missedThreshold) {
  PortPair pair() {
    return row.pair();
  }

  @Nullable Problem problem() {
    return row.sample().problem();
  }

  /** One slow reading is only a suspect. A pair that failed needs no retest. */
  boolean isConfirmed() {
    return row.isRetested() || problem() != null;
  }

  /** Whether it is reported as BelowExpectation, and so needs no other finding. */
  boolean missedExpectation() {
    return missedThreshold != null && !grader.criteria().expectations().isEmpty();
  }

  List<DirectedComponent> path() {
    return grader.pathOf(pair());
  }

  SlowPair with(Grade grade) {
    return new SlowPair(grader, row.with(grade), missedThreshold);
  }

  String describe() {
    String what = row.workload().label() + " on " + row.label();
    Problem problem = problem();
    if (problem != null) {
      return what + " failed. " + problem.message() + addresses(problem);
    }
    Metric metric = row.metric();
    String expected =
        missedThreshold == null
            ? "comparable pairs give " + metric.format(requireNonNull(row.group()).reference())
            : metric.format(missedThreshold)
                + (missedExpectation()
                    ? " is expected"
                    : " is required, %s of the ceiling"
                        .formatted(Words.percent(WorkloadCriteria.MIN_SHARE_OF_CEILING)));
    return "%s gave %s, where %s.".formatted(what, metric.format(row.value()), expected);
  }

  /** The addresses and MTUs of two ports that cannot reach each other. */
  private String addresses(Problem problem) {
    return problem.cause() != Problem.Cause.Unreachable
        ? ""
        : Stream.of(problem.client(), problem.server())
            .filter(Endpoint::hasDevice)
            .map(this::address)
            .collect(joining("; ", " ", "."));
  }

  private String address(Endpoint end) {
    Port port = grader.criteria().fabric().port(end.id()).port();
    Gid gid = end.gid();
    String address =
        gid != null
            ? gid.label()
            : port.card().iwarp() ? "address " + end.address() : "LID " + port.lid();
    return "%s has %s and MTU %d".formatted(end.label(), address, port.mtuBytes());
  }
}
