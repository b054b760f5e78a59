package io.rdmabench.analysis.simulation;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Turns what a step's flows got into the outcome that a runner would report.
 *
 * @param flows from the client first, if there are two
 */
record SimulatedReading(
    Step step,
    Workload workload,
    List<Network.Carried> flows,
    double pausedShare,
    double worstMinuteShare) {
  private static final double MIN_SECONDS = 2;
  private static final double STALL_MICROS = 5000;

  Outcome outcome(
      EndpointStats conditions,
      BiFunction<Endpoint, Endpoint, Observations> observations,
      Long lostMessages) {
    StepContext context = step.context();
    if (flows.stream().anyMatch(flow -> flow.gbpsByQueuePair().isEmpty())) {
      return new Problem(
          workload.test(),
          workload.messageSizeBytes(),
          workload.queuePairs(),
          step.client(),
          step.server(),
          context.round(),
          context.retest(),
          context.experiment(),
          Problem.Cause.Unreachable,
          "The peer never acknowledged.",
          "Check UDP port 4791.",
          observations.apply(step.client(), step.server()),
          observations.apply(step.server(), step.client()));
    }
    boolean timesLatency = workload.settings().measure() == Measure.Latency;
    List<Measurement.Flow> each = flows.stream().map(this::flowOf).toList();
    double gbps = each.stream().mapToDouble(flow -> flow.bandwidthGbps().mean()).sum();
    double perSecond = gbps / 8e-9 / workload.messageSizeBytes();
    Bandwidth bandwidth =
        each.size() == 1 ? each.getFirst().bandwidthGbps() : new Bandwidth(gbps, gbps, gbps, 0.1);
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        step.client(),
        step.server(),
        context.round(),
        context.retest(),
        context.experiment(),
        Math.round(seconds() * perSecond),
        seconds(),
        perSecond,
        lostMessages,
        timesLatency ? null : bandwidth,
        timesLatency ? latency() : null,
        each.size() == 1 ? null : new Measurement.Directions(each.getFirst(), each.getLast()),
        null,
        true,
        workload.settings(),
        step.path(),
        conditionsOf(conditions, observations.apply(step.client(), step.server()), pausedShare),
        conditionsOf(conditions, observations.apply(step.server(), step.client()), 0));
  }

  private Measurement.Flow flowOf(Network.Carried flow) {
    double gbps = flow.gbps() * (1 - pausedShare);
    List<Double> rates =
        flow.gbpsByQueuePair().stream().map(rate -> rate * (1 - pausedShare)).toList();
    return new Measurement.Flow(
        Math.round(seconds() * gbps / 8e-9 / workload.messageSizeBytes()),
        seconds(),
        new Bandwidth(
            gbps,
            flow.stalls() || pausedShare > 0.1 ? 0 : gbps,
            flow.gbps(),
            0.1,
            rates.size() > 1 ? rates : null,
            seconds() > 60 ? gbps * worstMinuteShare : null));
  }

  private Latency latency() {
    double micros = flows.getFirst().micros();
    double tail = flows.getFirst().stalls() ? STALL_MICROS : micros;
    return new Latency(
        Latency.Kind.HalfRoundTrip,
        micros,
        micros,
        micros / (1 - pausedShare),
        2 * tail,
        3 * tail,
        4 * tail);
  }

  private EndpointStats conditionsOf(EndpointStats usual, Observations seen, double pausedShare) {
    long pausedMicros = Math.round(pausedShare * seconds() * 1e6);
    return seen == null && pausedShare == 0
        ? usual
        : new EndpointStats(
            100, null, (double) pausedMicros, pausedMicros, null, 0, 0, null, null, null, seen);
  }

  private double seconds() {
    return Math.max(
        MIN_SECONDS, requireNonNullElse(workload.settings().durationMillis(), 0L) / 1e3);
  }
}
