package io.rdmabench.analysis.results;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.diagnose.HostIssue;
import io.rdmabench.analysis.fabric.Ceiling;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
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
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Warns of conditions that may distort a measurement, once each, with an example and a count. */
final class MeasurementWarnings {
  private static final double NOTABLE_SHARE_OF_RUN = 0.02;
  private static final double MIN_NOTABLE_MICROS = 20_000;

  /** These concern the runner, so each is reported once for all tests. */
  private static final Set<Reason> REPORTED_ONCE_FOR_ALL_TESTS =
      Set.of(Reason.RunnerThrottled, Reason.RunnerPaused, Reason.NoSteadyRate);

  private final Map<Key, Warning> warnings = new LinkedHashMap<>();

  private final Map<List<Object>, HostIssue> hostIssues = new LinkedHashMap<>();

  private record Key(Reason reason, String test) {}

  private record Warning(Subject subject, String message, String remedy, int count) {}

  void add(Measurement measured, WorkloadCriteria criteria) {
    checkRunner(measured, measured.client(), measured.clientConditions());
    if (measured.serverConditions() != null) {
      checkRunner(measured, measured.server(), measured.serverConditions());
    }
    checkTransport(measured);

    Ceiling ceiling = criteria.ceilingOf(measured.pair());
    Double offered = measured.settings().rateLimitPerSecond();
    if (offered != null
        && measured.messagesPerSecond()
            < 0.98 * offered * (measured.settings().bidirectional() ? 2 : 1)) {
      warn(
          Reason.RateNotReached,
          measured,
          () ->
              "reached %s of the %s offered, so its latency includes time spent waiting in line."
                  .formatted(
                      Figures.messageRate(measured.messagesPerSecond()),
                      Figures.messageRate(offered)),
          "Lower rateLimit, or add queue pairs and threads.");
    }
    if (measured.bandwidthGbps() == null || ceiling == null) {
      return;
    }
    double oneWayGbps = measured.oneWayGbps();
    if (offered == null
        && !criteria.canFillLink()
        && criteria.expectations().isEmpty()
        && oneWayGbps < WorkloadCriteria.MIN_SHARE_OF_CEILING * ceiling.payloadGbps()) {
      warn(
          Reason.CannotFillLink,
          measured,
          () ->
              "reached %s of the ceiling. These settings may not be able to fill the link, so that is no failure."
                  .formatted(Words.percent(oneWayGbps / ceiling.payloadGbps())),
          "To judge the link, measure bandwidth with messages of 64Ki or more on several queue"
              + " pairs.");
    }
  }

  /** The end of a message about something that was seen more than once. */
  static String timesSeen(int count) {
    return count == 1 ? "" : " This was seen %d times.".formatted(count);
  }

  /** For each port, the first warning of each kind about it. */
  Stream<HostIssue> hostIssues() {
    return hostIssues.values().stream();
  }

  Stream<Finding> findings() {
    return warnings.entrySet().stream()
        .map(
            entry -> {
              Warning warning = entry.getValue();
              String test = entry.getKey().test();
              return entry
                  .getKey()
                  .reason()
                  .about(
                      warning.count() == 1
                          ? warning.subject()
                          : test.isEmpty() ? Subject.RUN : Subject.RUN.inTest(test),
                      warning.message() + timesSeen(warning.count()),
                      warning.remedy());
            });
  }

  private void checkTransport(Measurement measured) {
    Settings settings = measured.settings();
    long lost = requireNonNullElse(measured.lostMessages(), 0L);
    if (lost > 0) {
      warn(
          Reason.MessagesLost,
          measured,
          () ->
              "lost %d of %d messages. Only those that arrived are counted."
                  .formatted(lost, lost + measured.messages()),
          "On UC and UD a slow receiver drops messages, as does the fabric. RC shows which.");
    }
    if (settings.transport() == Transport.UC
        && settings.operation() == Operation.Write
        && !settings.pingPongs()) {
      warn(
          Reason.LossUnseen,
          measured,
          () -> "counts writes as they leave: on UC nothing tells how many arrived.",
          "Use operation WriteWithImmediate, which is counted where it lands.");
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
          () ->
              "may read low: the CPU limit held the runner on %s back for %d ms."
                  .formatted(end.node(), throttled / 1000),
          "Remove the runner's CPU limit, or allow a core for each thread of each rail.");
    } else if (pause > notableMicros) {
      warn(
          Reason.RunnerPaused,
          measured,
          end,
          () ->
              "may read low: a thread on %s stood still for %d ms."
                  .formatted(end.node(), Math.round(pause / 1000)),
          "Give the runner a free core for each thread of each rail.");
    }
    GpuMemory gpu = conditions.gpu();
    if (gpu != null && gpu.distance() == GpuMemory.Distance.OtherNumaNode) {
      warn(
          Reason.GpuFarFromCard,
          measured,
          end,
          () ->
              "may read low: the GPU %s is on another NUMA node than %s."
                  .formatted(gpu.pciAddress(), end.label()),
          "Leave memory.gpu out. If it is, no nearer GPU was visible: check that the node has all"
              + " of its GPUs.");
    }
    if (conditions.warmUp() != null && !conditions.warmUp().steady()) {
      warn(
          Reason.NoSteadyRate,
          measured,
          () -> "did not settle to a steady rate in its warm-up.",
          "Compare its worst and best intervals, and try a longer duration.");
    }
  }

  private void warn(
      Reason reason, Measurement measured, Endpoint end, Supplier<String> what, String remedy) {
    hostIssues.computeIfAbsent(
        List.of(reason, end.id()), _ -> HostIssue.onPort(reason, end, what.get(), remedy));
    warn(reason, measured, what, remedy);
  }

  private void warn(Reason reason, Measurement measured, Supplier<String> what, String remedy) {
    warnings.compute(
        new Key(reason, REPORTED_ONCE_FOR_ALL_TESTS.contains(reason) ? "" : measured.test()),
        (_, earlier) ->
            earlier != null
                ? new Warning(earlier.subject(), earlier.message(), remedy, earlier.count() + 1)
                : new Warning(
                    Subject.pair(measured.client(), measured.server()).inTest(measured.test()),
                    "%s on %s %s"
                        .formatted(measured.workloadLabel(), measured.pairLabel(), what.get()),
                    remedy,
                    1));
  }
}
