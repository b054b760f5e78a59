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
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What a reader must know before trusting a figure. Each is said once, with an example and a count.
 */
public final class MeasurementWarnings {
  private static final double NOTABLE_SHARE_OF_RUN = 0.02;
  private static final double SHORTEST_NOTABLE_MICROS = 20_000;

  /** These are the runner's doing, whichever test they hit. */
  private static final Set<Reason> SAID_ONCE_FOR_ALL_TESTS =
      Set.of(Reason.RunnerThrottled, Reason.RunnerPaused, Reason.NoSteadyRate);

  private final Map<Key, Note> notes = new LinkedHashMap<>();

  private final Map<List<Object>, HostIssue> hints = new LinkedHashMap<>();

  private record Key(Reason reason, String test) {}

  private record Note(Subject subject, String message, String remedy, int count) {}

  void add(Measurement measured, PortPair link, WorkloadCriteria bars) {
    checkRunner(measured, measured.client(), measured.clientConditions());
    if (measured.serverConditions() != null) {
      checkRunner(measured, measured.server(), measured.serverConditions());
    }
    checkTransport(measured);
    Bandwidth bandwidth = measured.bandwidthGbps();
    Ceiling ceiling = bars.ceilingOf(link);
    Double offered = measured.settings().rateLimitPerSecond();
    if (offered != null
        && measured.messagesPerSecond()
            < 0.98 * offered * (measured.settings().bidirectional() ? 2 : 1)) {
      note(
          Reason.RateNotReached,
          measured,
          () ->
              "reached %s of the %s offered, so its latency includes time spent waiting in line."
                  .formatted(
                      Figures.messageRate(measured.messagesPerSecond()),
                      Figures.messageRate(offered)),
          "Lower rateLimit, or add queue pairs and threads.");
    }
    if (bandwidth == null || ceiling == null) {
      return;
    }
    Measurement.Directions both = measured.directions();
    double oneWayGbps =
        both == null
            ? bandwidth.mean()
            : Math.max(
                both.clientToServer().bandwidthGbps().mean(),
                both.serverToClient().bandwidthGbps().mean());
    if (offered == null
        && !bars.canFillLink()
        && bars.limits().isEmpty()
        && oneWayGbps < WorkloadCriteria.MIN_SHARE_OF_CEILING * ceiling.payloadGbps()) {
      note(
          Reason.CannotFillLink,
          measured,
          () ->
              "reached %s of the ceiling. These settings may not be able to fill the link, so that is not held against it."
                  .formatted(Words.percent(oneWayGbps / ceiling.payloadGbps())),
          "To judge the link, measure bandwidth with messages of 64Ki or more on several queue"
              + " pairs.");
    }
  }

  /** The first of each that was the doing of one end, since it may explain that end's slowness. */
  public Stream<HostIssue> hints() {
    return hints.values().stream();
  }

  public Stream<Finding> findings() {
    return notes.entrySet().stream()
        .map(
            entry -> {
              Note note = entry.getValue();
              String test = entry.getKey().test();
              return entry
                  .getKey()
                  .reason()
                  .about(
                      note.count() == 1
                          ? note.subject()
                          : test.isEmpty() ? Subject.RUN : Subject.RUN.inTest(test),
                      note.message()
                          + (note.count() == 1
                              ? ""
                              : " This was seen %d times.".formatted(note.count())),
                      note.remedy());
            });
  }

  private void checkTransport(Measurement measured) {
    Settings settings = measured.settings();
    long lost = requireNonNullElse(measured.lostMessages(), 0L);
    if (lost > 0) {
      note(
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
      note(
          Reason.LossUnseen,
          measured,
          () -> "counts writes as they leave: on UC nothing tells how many arrived.",
          "Use operation WriteWithImmediate, which is counted where it lands.");
    }
  }

  private void checkRunner(Measurement measured, Endpoint end, EndpointStats conditions) {
    double notableMicros =
        Math.max(SHORTEST_NOTABLE_MICROS, NOTABLE_SHARE_OF_RUN * measured.seconds() * 1e6);
    long throttled = requireNonNullElse(conditions.throttledMicros(), 0L);
    double pause = requireNonNullElse(conditions.longestPauseMicros(), 0.0);
    if (throttled > notableMicros) {
      note(
          Reason.RunnerThrottled,
          measured,
          end,
          () ->
              "may read low: the CPU limit held the runner on %s back for %d ms."
                  .formatted(end.node(), throttled / 1000),
          "Remove the runner's CPU limit, or allow a core for each thread of each rail.");
    } else if (pause > notableMicros) {
      note(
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
      note(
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
      note(
          Reason.NoSteadyRate,
          measured,
          () -> "did not settle to a steady rate in its warm-up.",
          "Compare its worst and best intervals, and try a longer duration.");
    }
  }

  private void note(
      Reason reason, Measurement measured, Endpoint end, Supplier<String> what, String remedy) {
    hints.computeIfAbsent(
        List.of(reason, end.id()), _ -> HostIssue.onPort(reason, end, what.get(), remedy));
    note(reason, measured, what, remedy);
  }

  private void note(Reason reason, Measurement measured, Supplier<String> what, String remedy) {
    notes.compute(
        new Key(reason, SAID_ONCE_FOR_ALL_TESTS.contains(reason) ? "" : measured.test()),
        (_, earlier) ->
            earlier != null
                ? new Note(earlier.subject(), earlier.message(), remedy, earlier.count() + 1)
                : new Note(
                    Subject.pair(measured.client(), measured.server()).inTest(measured.test()),
                    "%s on %s %s"
                        .formatted(measured.workloadLabel(), measured.pairLabel(), what.get()),
                    remedy,
                    1));
  }
}
