package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PathAttributes;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Puts readings and experiments into the words of a finding. */
final class Quotes {
  private static final int MAX_OF_ONE_KIND = 4;

  private Quotes() {}

  /** A sentence about a low or failed reading. */
  static String of(Examination exam, Reading low) {
    String what = exam.criteria().workload().label() + " on " + low.sample().label();
    Problem problem = low.problem();
    Metric metric = exam.series().metric();
    Double stall = low.remarks().stall();
    if (problem != null) {
      String when = low.ranBothWays() ? " while all nodes ran both ways" : "";
      return what + " failed" + when + ". " + problem.message() + addresses(exam, problem);
    } else if (stall != null) {
      String worst = metric.isLatency() ? "its 99th percentile" : "its worst interval";
      return "%s gave %s, but %s was %s."
          .formatted(what, value(exam, low), worst, metric.format(stall));
    }
    PeerGroup group = exam.references().groupOf(low);
    String expected =
        missedThreshold(exam, low)
            .map(
                threshold ->
                    metric.format(threshold)
                        + (exam.criteria().expectations().isEmpty()
                            ? " is required, %s of the ceiling"
                                .formatted(Words.percent(WorkloadCriteria.MIN_SHARE_OF_CEILING))
                            : " is expected"))
            .orElse(
                group == null
                    ? "more is required"
                    : "comparable pairs give " + metric.format(group.reference()));
    return "%s gave %s, where %s.".formatted(what, value(exam, low), expected);
  }

  /** A sentence that starts with a space and lists a few experiments of each kind, or nothing. */
  static String ofExperiments(Examination exam, List<Reading> experiments) {
    var counts = new EnumMap<Experiment.Kind, Integer>(Experiment.Kind.class);
    Comparator<Reading> quietestFirst = comparingInt(each -> experimentOf(each).pairsAtOnce());
    List<String> quoted =
        experiments.stream()
            .sorted(comparing(Reading::failed).thenComparing(quietestFirst))
            .filter(
                each -> counts.merge(experimentOf(each).kind(), 1, Integer::sum) <= MAX_OF_ONE_KIND)
            .sorted(comparingInt(Reading::round))
            .map(each -> ofExperiment(exam, each))
            .toList();
    return quoted.isEmpty()
        ? ""
        : " Measured again: %s.".formatted(Words.list(quoted, quoted.size()).replace("), ", "); "));
  }

  /** Such as {@code n1/mlx5_0 → n4/mlx5_0 gave 274 Gb/s (another peer, alone)}. */
  static String ofExperiment(Examination exam, Reading reading) {
    return "%s%s %s (%s)"
        .formatted(
            reading.test().equals(exam.criteria().workload().test()) ? "" : reading.test() + " on ",
            reading.sample().label(),
            reading.failed() ? "failed" : "gave " + value(exam, reading),
            experimentOf(reading).describe());
  }

  /** The same without its circumstances, for a flow on one path. */
  static String ofFlow(Examination exam, Reading reading) {
    Integer label = reading.otherFlowLabel();
    return "%s%s gave %s"
        .formatted(
            reading.sample().label(),
            label == null ? "" : " from UDP port " + PathAttributes.udpSourcePortOf(label),
            value(exam, reading));
  }

  /** Present if it is low by a threshold, and not by comparison with other pairs. */
  static Optional<Double> missedThreshold(Examination exam, Reading low) {
    PeerGroup group = exam.references().groupOf(low);
    Metric metric = exam.series().metric();
    boolean standsOut =
        low.failed()
            || low.remarks().stall() != null
            || exam.scoreOf(low) < metric.minScore(exam.criteria().tolerance());
    return Optional.ofNullable(group == null || standsOut ? null : group.threshold());
  }

  /** Whether it is reported as BelowExpectation, and so needs no other finding. */
  static boolean missedExpectation(Examination exam, Reading low) {
    return !exam.criteria().expectations().isEmpty()
        && missedThreshold(exam, low).isPresent()
        && !exam.isVoid(low);
  }

  /** A perftest server is given our own port's ceiling, and its link may simply be slower. */
  static boolean hasUnknownCeiling(Examination exam, Reading low) {
    return !low.failed()
        && exam.criteria().expectations().isEmpty()
        && !low.sample().server().hasDevice();
  }

  static Subject subjectOf(Examination exam, Reading reading) {
    return Subject.pair(reading.sample().client(), reading.sample().server())
        .inTest(exam.criteria().workload().test());
  }

  static Experiment experimentOf(Reading retest) {
    return requireNonNull(retest.experiment());
  }

  /** A port's experiments may be of both bandwidth and latency. */
  private static String value(Examination exam, Reading reading) {
    Metric metric = exam.series().metric();
    if (!reading.sample().values().containsKey(metric)) {
      metric = metric.isLatency() ? Metric.BandwidthGbps : Metric.P50LatencyMicros;
    }
    return metric.format(reading.sample().value(metric));
  }

  /**
   * The addresses and MTUs of two ports that cannot reach each other. TCP's problem has its own.
   */
  private static String addresses(Examination exam, Problem problem) {
    return problem.cause() != Problem.Cause.Unreachable || !exam.isRdma()
        ? ""
        : Stream.of(problem.client(), problem.server())
            .filter(Endpoint::hasDevice)
            .map(end -> address(end, exam.criteria().fabric().port(end.id()).port()))
            .collect(joining("; ", " ", "."));
  }

  private static String address(Endpoint end, Port port) {
    Gid gid = end.gid();
    String address =
        gid != null
            ? gid.label()
            : port.card().iwarp() ? "address " + end.address() : "LID " + port.lid();
    return "%s has %s and MTU %d".formatted(end.label(), address, port.mtuBytes());
  }
}
