package io.rdmabench.model.results;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One reading of one workload: a measurement, a failure, or the sum of an incast. The target of an
 * incast and a storage client are both its client and its server.
 *
 * @param values empty if it has a problem
 * @param settings those in force; absent for storage, and if it has a problem
 */
public record Sample(
    Endpoint client,
    Endpoint server,
    int round,
    boolean retest,
    Validity validity,
    Map<Metric, Double> values,
    @Nullable Settings settings,
    @Nullable Problem problem) {

  /** How far the judge trusts a sample, from most to least. Readers go by the grade instead. */
  public enum Validity {
    VALID,
    /** Its ports also carried foreign traffic, so a low value proves nothing. */
    DISTURBED,
    INVALID,
    BUSY
  }

  /** Where a job started on a node, its traffic may have slowed any sample of that node. */
  public static Sample of(Outcome outcome, Set<String> busyNodes) {
    Validity validity = outcome.pair().touches(busyNodes) ? Validity.BUSY : Validity.VALID;
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    Settings settings = null;
    if (outcome instanceof Measurement measured) {
      values.putAll(valuesOf(measured.latencyMicros()));
      values.put(Metric.MessagesPerSecond, measured.messagesPerSecond());
      if (measured.bandwidthGbps() != null) {
        values.put(Metric.BandwidthGbps, measured.bandwidthGbps().mean());
      }
      AllReduce ring = measured.allReduce();
      if (ring != null
          && ring.busBandwidthGbps() != null
          && ring.algorithmBandwidthGbps() != null) {
        values.put(Metric.BusBandwidthGbps, ring.busBandwidthGbps());
        values.put(Metric.AlgorithmBandwidthGbps, ring.algorithmBandwidthGbps());
      }
      settings = measured.settings();
    }
    return new Sample(
        outcome.client(),
        outcome.server(),
        outcome.round(),
        outcome.retest(),
        validity,
        values,
        settings,
        outcome instanceof Problem problem ? problem : null);
  }

  /** The samples of one storage client in one profile, the first reading first. */
  static List<Sample> of(StorageMeasurement measured, Set<String> busyNodes) {
    Endpoint client = Endpoint.withoutDevice(measured.node(), "");
    Validity validity = busyNodes.contains(measured.node()) ? Validity.BUSY : Validity.VALID;
    var first =
        new Sample(client, client, 0, false, validity, valuesOf(measured.figures()), null, null);
    FioResult retest = measured.retest();
    // A retest runs alone, so it cannot stand for a reading that shared the server with others.
    return retest == null || measured.clientsAtOnce() > 1
        ? List.of(first)
        : List.of(
            first, new Sample(client, client, 1, true, validity, valuesOf(retest), null, null));
  }

  public PortPair pair() {
    return new PortPair(client.id(), server.id());
  }

  /** Such as {@code gpu-1/mlx5_0 → gpu-2/mlx5_0}, or one port or node alone. */
  public String label() {
    return client.equals(server) ? client.label() : client.label() + " → " + server.label();
  }

  /** Throws if the sample has no such value. */
  public double value(Metric metric) {
    return requireNonNull(values.get(metric));
  }

  /** Whether it says something about the fabric, with a value or by failing. */
  public boolean isEvidence() {
    return validity.compareTo(Validity.DISTURBED) <= 0
        && (problem == null || problem.reason().fails());
  }

  /** The same, with the tail that its pair had under load. */
  Sample underLoad(double p99Micros) {
    var more = new EnumMap<>(values);
    more.put(Metric.LoadedP99LatencyMicros, p99Micros);
    more.put(Metric.TailRatio, p99Micros / value(Metric.P99LatencyMicros));
    return new Sample(client, server, round, retest, validity, more, settings, problem);
  }

  public Sample with(Validity newer) {
    return new Sample(client, server, round, retest, newer, values, settings, problem);
  }

  private static Map<Metric, Double> valuesOf(FioResult fio) {
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    values.putAll(valuesOf(fio.latencyMicros()));
    values.put(Metric.BandwidthGbps, fio.bandwidthGbps());
    values.put(Metric.Iops, fio.iops());
    return values;
  }

  private static Map<Metric, Double> valuesOf(@Nullable Latency latency) {
    return latency == null
        ? Map.of()
        : Map.of(
            Metric.P50LatencyMicros, latency.p50(),
            Metric.MeanLatencyMicros, latency.mean(),
            Metric.P99LatencyMicros, latency.p99());
  }
}
