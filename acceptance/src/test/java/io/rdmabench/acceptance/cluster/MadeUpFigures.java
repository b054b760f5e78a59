package io.rdmabench.acceptance.cluster;

import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Measurements with noise in every figure, down to the last digit, so that they compress as badly
 * as real ones.
 */
final class MadeUpFigures {
  static final double HEALTHY_GBPS = 385;
  static final double HEALTHY_MICROS = 1.9;

  private final Random random = new Random(1);

  /** The share is of a healthy link's bandwidth. */
  Measurement measure(Step step, Workload workload, double share) {
    boolean isLatency = workload.settings().measure() == Measure.Latency;
    double seconds = near(2, 0.001);
    double gigabitsPerMessage = workload.messageSizeBytes() * 8e-9;
    double micros = near(HEALTHY_MICROS, 0.02);
    int flowsEachWay = Math.max(1, step.context().flowsAtClient() / 2);
    long messages =
        (long)
            (seconds
                * (isLatency
                    ? 0.5e6 / micros
                    : near(HEALTHY_GBPS * share / flowsEachWay, 0.01) / gigabitsPerMessage));
    double gbps = messages * gigabitsPerMessage / seconds;
    Bandwidth oneWay = bandwidth(gbps, workload.queuePairs());
    var flow = new Measurement.Flow(messages, seconds, oneWay);
    boolean bothWays = workload.settings().bidirectional();
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        step.client(),
        step.server(),
        step.context().round(),
        step.context().retest(),
        step.context().experiment(),
        messages,
        seconds,
        messages / seconds,
        null,
        isLatency ? null : bothWays ? bandwidth(2 * gbps, 1) : oneWay,
        isLatency
            ? new Latency(
                Latency.Kind.HalfRoundTrip,
                micros * near(0.9, 0.02),
                micros,
                micros * near(1.03, 0.02),
                micros * near(1.3, 0.1),
                micros * near(2, 0.2),
                micros * near(9, 0.5))
            : null,
        bothWays ? new Measurement.Directions(flow, flow) : null,
        null,
        true,
        workload.settings().withEffectiveValues(Connection.Direct, isLatency ? 220 : 0, 16),
        step.path(),
        conditions(
            workload,
            new EndpointStats.WarmUp((long) near(messages / 8.0, 0.2), near(0.25, 0.2), true, 512)),
        conditions(workload, null));
  }

  private Bandwidth bandwidth(double gbps, int queuePairs) {
    List<Double> rates =
        Stream.generate(() -> Figures.asPrinted(near(gbps / queuePairs, 0.01)))
            .limit(queuePairs)
            .toList();
    return new Bandwidth(
        gbps,
        gbps * near(0.99, 0.005),
        gbps * near(1.005, 0.002),
        0.1,
        queuePairs > 1 ? rates : null,
        null);
  }

  private EndpointStats conditions(Workload workload, EndpointStats.WarmUp warmUp) {
    return new EndpointStats(
        near(99, 0.01),
        warmUp,
        near(40, 0.5),
        0L,
        0L,
        0,
        workload.bufferBytes(),
        0,
        67_108.864,
        null,
        new Observations(
            new Counters(
                new Counters.Traffic((long) near(1e3, 0.9), (long) near(1e3, 0.9)),
                null,
                new TreeMap<>(),
                new TreeMap<>()),
            List.of()));
  }

  private double near(double value, double spread) {
    return value * (1 + random.nextDouble(-spread, spread));
  }

  /** 40 Gb/s over NFS on RDMA, whatever the target. */
  StorageOutcome measure(StorageStep step, FioProfile profile) {
    long bytes = 5_000_000_000L;
    StorageWork work = step.work();
    return new StorageOutcome.Io(
        work.test(),
        step.node(),
        step.layer(),
        new AttachedTarget(work.target().kind(), work.target().label(), work.sizeBytes(), null),
        profile,
        step.clientsAtOnce(),
        new FioResult(
            bytes,
            1,
            40,
            (double) bytes / profile.blockSizeBytes(),
            new Latency(Latency.Kind.RoundTrip, 90, 100, 110, 200, 300, 400),
            50.0),
        new RdmaProof(
            new StorageTransport("nfs4", StorageTransport.TransportType.Rdma, "It is made up."),
            List.of(),
            bytes,
            false,
            null),
        List.of());
  }
}
