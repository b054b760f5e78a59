package io.rdmabench.analysis.results;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.diagnose.HostIssue;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Warns of conditions that may distort a measurement, once each, with an example and a count. */
final class MeasurementWarnings {
  private static final double NOTABLE_SHARE_OF_RUN = 0.02;
  private static final double MIN_NOTABLE_MICROS = 20_000;

  /** These concern the runner, so each is reported once for all tests. */
  private static final Set<Reason> REPORTED_ONCE_FOR_ALL_TESTS =
      Set.of(Reason.RunnerThrottled, Reason.RunnerPaused, Reason.NoSteadyRate);

  private final RepeatedFindings warnings = new RepeatedFindings();
  private final Map<List<Object>, HostIssue> hostIssues = new LinkedHashMap<>();

  private final Predicate<WorkloadCriteria> isMeasuredAgain;

  /** The predicate tells the workloads whose low figures are tried again on other settings. */
  MeasurementWarnings(Predicate<WorkloadCriteria> isMeasuredAgain) {
    this.isMeasuredAgain = isMeasuredAgain;
  }

  void add(Measurement measured, WorkloadCriteria criteria) {
    checkRunner(measured, measured.client(), measured.clientConditions());
    if (measured.serverConditions() != null) {
      checkRunner(measured, measured.server(), measured.serverConditions());
    }
    checkTransport(measured);

    Ceiling ceiling = criteria.ceilingOf(measured.pair());
    Double offered = measured.settings().rateLimitPerSecond();
    int directions = measured.settings().summedDirections();
    if (offered != null && measured.messagesPerSecond() < 0.98 * offered * directions) {
      warn(
          Reason.RateNotReached,
          measured,
          "reached %s of the %s offered, so its latency includes time spent waiting in line."
              .formatted(
                  Figures.messageRate(measured.messagesPerSecond()), Figures.messageRate(offered)));
    }
    if (measured.bandwidthGbps() == null || ceiling == null) {
      return;
    }
    double oneWayGbps = measured.oneWayGbps();
    if (offered == null
        && !isOneOfManyOverTcp(measured, criteria)
        && !criteria.canFillLink()
        && !isMeasuredAgain.test(criteria)
        && criteria.expectations().isEmpty()
        && oneWayGbps < WorkloadCriteria.MIN_SHARE_OF_CEILING * ceiling.payloadGbps()) {
      noteUnfilledLink(measured, Words.percent(oneWayGbps / ceiling.payloadGbps()));
    }
  }

  /** TCP shares a port unevenly, so that one flow's figure says nothing of the link. */
  private static boolean isOneOfManyOverTcp(Measurement measured, WorkloadCriteria criteria) {
    return !measured.settings().transport().isRdma()
        && (criteria.test().isCollective() || criteria.test().isIncast());
  }

  private void noteUnfilledLink(Measurement measured, String share) {
    boolean isRdma = measured.settings().transport().isRdma();
    report(
        Reason.CannotFillLink,
        measured,
        "reached %s of the ceiling. %s, so that is no failure."
            .formatted(
                share,
                isRdma
                    ? "These settings may not be able to fill the link"
                    : "The CPU is usually the limit of TCP"),
        isRdma
            ? Reason.CannotFillLink.remedy()
            : "Raise threads to see what the link can carry. To hold TCP to a figure, set"
                + " minBandwidth in the test's expect.");
  }

  /** For each port, the first warning of each kind about it. */
  Stream<HostIssue> hostIssues() {
    return hostIssues.values().stream();
  }

  Stream<Finding> findings() {
    return warnings.findings();
  }

  private void checkTransport(Measurement measured) {
    Settings settings = measured.settings();
    long lost = requireNonNullElse(measured.lostMessages(), 0L);
    if (lost > 0) {
      warn(
          Reason.MessagesLost,
          measured,
          "lost %d of %d messages. Only those that arrived are counted."
              .formatted(lost, lost + measured.messages()));
    }
    if (!settings.transport().reliable()
        && settings.operation() == Operation.Write
        && !settings.pingPongs()) {
      warn(
          Reason.LossUnseen,
          measured,
          "counts writes as they leave: on UC nothing tells how many arrived.");
    }
  }

  private void checkRunner(Measurement measured, Endpoint end, EndpointStats conditions) {
    double notableMicros =
        Math.max(MIN_NOTABLE_MICROS, NOTABLE_SHARE_OF_RUN * measured.seconds() * 1e6);
    long throttled = requireNonNullElse(conditions.throttledMicros(), 0L);
    double pause = requireNonNullElse(conditions.longestPauseMicros(), 0.0);
    if (throttled > notableMicros) {
      warn(
          Reason.RunnerThrottled,
          measured,
          end,
          "may read low: the CPU limit held the runner on %s back for %d ms."
              .formatted(end.node(), throttled / 1000));
    } else if (pause > notableMicros) {
      warn(
          Reason.RunnerPaused,
          measured,
          end,
          "may read low: a thread on %s stood still for %d ms."
              .formatted(end.node(), Math.round(pause / 1000)));
    }
    GpuMemory gpu = conditions.gpu();
    if (gpu != null && gpu.distance() == GpuMemory.Distance.OtherNumaNode) {
      warn(
          Reason.GpuFarFromCard,
          measured,
          end,
          "may read low: the GPU %s is on another NUMA node than %s."
              .formatted(gpu.pciAddress(), end.label()));
    }
    if (conditions.warmUp() != null && !conditions.warmUp().steady()) {
      warn(Reason.NoSteadyRate, measured, "did not settle to a steady rate in its warm-up.");
    }
  }

  private void warn(Reason reason, Measurement measured, Endpoint end, String what) {
    hostIssues.computeIfAbsent(
        List.of(reason, end.id()), _ -> HostIssue.onPort(reason, end, what, reason.remedy()));
    warn(reason, measured, what);
  }

  private void warn(Reason reason, Measurement measured, String what) {
    report(reason, measured, what, reason.remedy());
  }

  /** The text continues a sentence that starts with the workload and the pair. */
  private void report(Reason reason, Measurement measured, String what, String remedy) {
    Subject all =
        REPORTED_ONCE_FOR_ALL_TESTS.contains(reason)
            ? Subject.RUN
            : Subject.RUN.inTest(measured.test());
    warnings.add(
        List.of(reason, all),
        count -> {
          Subject pair = Subject.pair(measured.client(), measured.server()).inTest(measured.test());
          String where = measured.workloadLabel() + " on " + measured.pairLabel();
          return reason.about(
              count == 1 ? pair : all,
              where + " " + what + RepeatedFindings.timesSeen(count),
              remedy);
        });
  }
}
