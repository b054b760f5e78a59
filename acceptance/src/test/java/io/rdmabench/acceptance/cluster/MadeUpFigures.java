package io.rdmabench.acceptance.cluster;

import io.rdmabench.crds.host.Counters;
import io.rdmabench.crds.report.Bandwidth;
import io.rdmabench.crds.report.Conditions;
import io.rdmabench.crds.report.Latency;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Observations;
import io.rdmabench.crds.run.Step;
import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.storage.Attachment;
import io.rdmabench.crds.storage.Carrier;
import io.rdmabench.crds.storage.IoFigures;
import io.rdmabench.crds.storage.Profile;
import io.rdmabench.crds.storage.Proof;
import io.rdmabench.crds.storage.StorageOutcome;
import io.rdmabench.crds.storage.StorageStep;
import io.rdmabench.crds.storage.StorageWork;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;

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
    long messages =
        (long)
            (seconds
                * (isLatency
                    ? 0.5e6 / micros
                    : near(HEALTHY_GBPS * share, 0.01) / gigabitsPerMessage));
    double gbps = messages * gigabitsPerMessage / seconds;
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        step.client(),
        step.server(),
        step.turn().round(),
        step.turn().retest(),
        messages,
        seconds,
        messages / seconds,
        null,
        isLatency
            ? null
            : new Bandwidth(gbps, gbps * near(0.99, 0.005), gbps * near(1.005, 0.002), 0.1),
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
        null,
        true,
        workload.settings().withEffectiveValues(Connection.Direct, isLatency ? 220 : 0, 16),
        step.route(),
        conditions(
            workload,
            new Conditions.WarmUp((long) near(messages / 8.0, 0.2), near(0.25, 0.2), true, 512)),
        conditions(workload, null));
  }

  private Conditions conditions(Workload workload, Conditions.WarmUp warmUp) {
    return new Conditions(
        near(99, 0.01),
        warmUp,
        near(40, 0.5),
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
  StorageOutcome measure(StorageStep step, Profile profile) {
    long bytes = 5_000_000_000L;
    StorageWork work = step.work();
    return new StorageOutcome.Io(
        work.test(),
        step.node(),
        step.layer(),
        new Attachment(work.target().kind(), work.target().label(), work.sizeBytes(), null),
        profile,
        step.clientsAtOnce(),
        new IoFigures(
            bytes,
            1,
            40,
            (double) bytes / profile.blockSizeBytes(),
            new Latency(Latency.Kind.RoundTrip, 90, 100, 110, 200, 300, 400),
            50.0),
        new Proof(new Carrier("nfs4", Carrier.Transport.Rdma, "It is made up."), List.of(), bytes),
        List.of());
  }
}
