package io.rdmabench.analysis.results;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** What each reading of one workload is compared with, and the worst value that is not low. */
public final class References {
  /** With fewer pairs than this, the reference may itself be the one slow reading. */
  public static final int MIN_PAIRS = 3;

  /** Latencies that are further apart than this are of different steps. */
  private static final double MIN_STEP_RATIO = 1.1;

  /** What the longest way through a fabric adds to the shortest: four switches and their cables. */
  private static final double MAX_DISTANCE_MICROS = 3;

  /** The pairs of one port in a ring. */
  private static final int PAIRS_OF_ONE_PORT = 4;

  /** A reading may be this far above its ceiling, which is an estimate. */
  private static final double MAX_SHARE_OF_CEILING = 1.03;

  private final WorkloadCriteria criteria;
  private final Metric metric;
  private final boolean appliesThreshold;
  private final Outliers outliers;
  private final Map<Key, double[]> planned;
  private final Map<Key, List<Double>> retested = new HashMap<>();
  private final Map<Key, List<Tier>> tiers = new HashMap<>();

  /** What two readings must have in common to be comparable. */
  private record Key(@Nullable Double ceilingGbps, boolean acrossGroups, boolean acrossRails) {}

  /**
   * The comparable readings at one distance. Bandwidth has only one tier.
   *
   * @param upTo the highest latency that belongs to it
   * @param toClear what shows that a port is sound
   */
  private record Tier(double upTo, @Nullable PeerGroup group, double required, double toClear) {}

  /** Without the threshold, ports are only compared with each other. */
  public References(
      ResultSeries series,
      WorkloadCriteria criteria,
      List<Reading> experiments,
      boolean appliesThreshold) {
    this.criteria = criteria;
    this.appliesThreshold = appliesThreshold;
    metric = series.metric();
    outliers = new Outliers(series, criteria, experiments);
    planned =
        criteria.resize() != null
            ? Map.of()
            : series.firstValuesBy(
                row -> keyOf(row.pair(), criteria.shareOf(row.pair()), Ceiling::payloadGbps));
    if (criteria.resize() == null && criteria.canFillLink() && !criteria.flowsByPort().isEmpty()) {
      addWholePorts(series);
    }
    for (Reading reading : experiments) {
      if ((reading.is(Experiment.Kind.Alone)
              || reading.is(Experiment.Kind.OtherPeer)
              || reading.is(Experiment.Kind.SamePath))
          && reading.sample().validity() == Sample.Validity.VALID
          && !reading.failed()) {
        retested
            .computeIfAbsent(comparableKey(reading, Ceiling::aloneGbps), _ -> new ArrayList<>())
            .add(reading.sample().value(metric));
      }
    }
  }

  /** What the ports of an all-to-all sent in all is the reference for a pair by itself. */
  private void addWholePorts(ResultSeries series) {
    var sentGbps = new HashMap<PortId, Double>();
    for (PairResult row : series.rows()) {
      if (row.hasPlannedValue()) {
        sentGbps.merge(row.pair().client(), row.first().value(metric), Double::sum);
      }
    }
    sentGbps.keySet().stream()
        .collect(
            groupingBy(
                port -> new Key(criteria.ceilingGbps(criteria.ceilingOf(port)), false, false),
                mapping(sentGbps::get, toList())))
        .forEach(
            (key, sums) ->
                planned.putIfAbsent(key, sums.stream().mapToDouble(Double::doubleValue).toArray()));
  }

  public @Nullable PeerGroup groupOf(Reading reading) {
    return tierOf(reading, reading.isQuiet() ? Ceiling::aloneGbps : Ceiling::payloadGbps).group();
  }

  /** A worse value is low. It allows for what ran beside the reading, and for how bonds hash. */
  public double required(Reading reading) {
    return tierOf(reading, reading.isQuiet() ? Ceiling::onePathGbps : Ceiling::payloadGbps)
        .required();
  }

  /** A value as good as this shows that both ports can do all that they should. */
  public double requiredToClear(Reading reading) {
    return tierOf(reading, Ceiling::aloneGbps).toClear();
  }

  private Tier tierOf(Reading reading, ToDoubleFunction<Ceiling> part) {
    List<Tier> all = tiers.computeIfAbsent(comparableKey(reading, part), this::tiersOf);
    for (Tier tier : all) {
      if (reading.failed() || reading.sample().value(metric) <= tier.upTo()) {
        return tier;
      }
    }
    return all.getLast();
  }

  private Key keyOf(PortPair pair, @Nullable Ceiling ceiling, ToDoubleFunction<Ceiling> part) {
    Fabric fabric = criteria.fabric();
    return new Key(
        criteria.ceilingGbps(ceiling, part),
        // A leaf does not count, or a node that has its own would be compared only with itself.
        !Objects.equals(
            fabric.groups().get(pair.client().node()), fabric.groups().get(pair.server().node())),
        !pair.client().rail().equals(pair.server().rail()));
  }

  /**
   * The reading's own key, or else the nearest that has planned readings: retests are of suspects,
   * and so are no reference for each other. Only a ceiling can stand in for planned readings.
   */
  private Key comparableKey(Reading reading, ToDoubleFunction<Ceiling> part) {
    Key own =
        criteria.canFillLink()
            ? keyOf(reading.pair(), criteria.ceilingOf(reading), part)
            : keyOf(reading.pair(), criteria.shareOf(reading.pair()), Ceiling::payloadGbps);
    if (planned.containsKey(own) || reading.experiment() == null) {
      return own;
    }
    boolean hasCeiling = criteria.canFillLink() && own.ceilingGbps() != null;
    return planned.keySet().stream()
        .filter(key -> !hasCeiling || Objects.equals(key.ceilingGbps(), own.ceilingGbps()))
        .min(comparing(key -> !Objects.equals(key.ceilingGbps(), own.ceilingGbps())))
        .orElse(own);
  }

  private List<Tier> tiersOf(Key key) {
    double[] values = planned.getOrDefault(key, new double[0]);
    if (!metric.isLatency()) {
      return List.of(tier(key, Double.POSITIVE_INFINITY, values.length, bandwidthOf(key, values)));
    } else if (values.length == 0) {
      return List.of(tier(key, Double.POSITIVE_INFINITY, 0, null));
    }
    boolean isOneDistance = !criteria.fabric().groups().isEmpty() && !key.acrossGroups();
    return (isOneDistance ? List.of(values) : stepsOf(values))
        .stream()
            .map(
                step ->
                    tier(
                        key,
                        DoubleStream.of(step).max().orElseThrow(),
                        step.length,
                        referenceOf(step)))
            .toList();
  }

  /** The first readings give the reference, unless they were held back and retests were not. */
  private @Nullable Double bandwidthOf(Key key, double[] first) {
    Double ceilingGbps = key.ceilingGbps();
    Double threshold = criteria.threshold(ceilingGbps).orElse(null);
    // A bond, or a link that trained above its rail's rate, is no reference for the others.
    double[] within =
        DoubleStream.of(first)
            .filter(gbps -> ceilingGbps == null || gbps <= MAX_SHARE_OF_CEILING * ceilingGbps)
            .toArray();
    Double reference = first.length == 0 ? null : referenceOf(first);
    if (within.length >= MIN_PAIRS && threshold != null && referenceOf(within) >= threshold) {
      return referenceOf(within);
    }
    double[] again =
        retested.getOrDefault(key, List.of()).stream().mapToDouble(Double::doubleValue).toArray();
    if (again.length == 0 || (reference != null && (threshold == null || reference >= threshold))) {
      return reference;
    }
    double best = Math.max(requireNonNullElse(reference, 0.0), referenceOf(again));
    if (threshold == null || best >= threshold) {
      return best;
    }
    double[] better =
        DoubleStream.of(again).filter(gbps -> gbps >= clearlyAbove(best, threshold)).toArray();
    return better.length > 1 ? referenceOf(better) : best;
  }

  /** Splits latencies into the steps that distance can explain. The rest join the last step. */
  private List<double[]> stepsOf(double[] values) {
    double[] sorted = DoubleStream.of(values).sorted().toArray();
    double nearest = sorted[PeerGroup.outliersAmong(sorted.length)];
    int ways = criteria.workload().settings().pingPongs() ? 1 : 2;
    // A node that is far away is so on all its rails. With one rail, that cannot be told from a
    // fault.
    boolean mayBeOnePort = criteria.fabric().rails().size() == 1 && criteria.tolerance() >= 1;
    var steps = new ArrayList<double[]>();
    int start = 0;
    for (int i = 1; i < sorted.length; i++) {
      if (sorted[i] > MIN_STEP_RATIO * sorted[i - 1]
          && sorted[i] > nearest
          && sorted[i] <= nearest + ways * MAX_DISTANCE_MICROS
          && (mayBeOnePort || sorted.length - i > PAIRS_OF_ONE_PORT)) {
        steps.add(Arrays.copyOfRange(sorted, start, i));
        start = i;
      }
    }
    steps.add(Arrays.copyOfRange(sorted, start, sorted.length));
    return steps;
  }

  private Tier tier(Key key, double upTo, int pairs, @Nullable Double reference) {
    Double ceilingGbps = metric.isLatency() ? null : key.ceilingGbps();
    Double threshold = criteria.threshold(key.ceilingGbps()).orElse(null);
    double required = metric.isLatency() ? Double.POSITIVE_INFINITY : 0;
    if (reference == null) {
      required = appliesThreshold && threshold != null ? threshold : required;
      return new Tier(upTo, null, required, required);
    }
    int counted = pairs > 0 ? pairs : retested.getOrDefault(key, List.of()).size();
    var group =
        new PeerGroup(
            reference, counted, ceilingGbps, threshold, key.acrossGroups(), key.acrossRails());
    double possible = ceilingGbps == null ? reference : Math.min(reference, ceilingGbps);
    // Two hosts may differ in what the CPU limits, and two readings cannot show which one is wrong.
    if (criteria.canFillLink() || planned.getOrDefault(key, new double[0]).length >= MIN_PAIRS) {
      required = metric.worstWithin(criteria.tolerance(), possible);
    }
    if (threshold == null || !appliesThreshold) {
      return new Tier(upTo, group, required, required);
    } else if (metric.score(reference, threshold) < 1) {
      return new Tier(upTo, group, threshold, clearlyAbove(reference, threshold));
    }
    // Noise must not single out a port of a fabric that is only just above our own threshold.
    double noise = metric.worstWithin(criteria.tolerance() / 2, possible);
    boolean isWithinNoise = criteria.expectations().isEmpty() && metric.score(noise, threshold) < 1;
    required = metric.better(required, isWithinNoise ? noise : threshold);
    return new Tier(upTo, group, required, required);
  }

  /** Where the reference misses the threshold, a value that noise cannot have lifted over it. */
  private double clearlyAbove(double reference, double threshold) {
    double ratio =
        metric.minScore(Math.min(criteria.tolerance(), 1 - WorkloadCriteria.MIN_SHARE_OF_CEILING));
    return metric.better(threshold, metric.isLatency() ? reference * ratio : reference / ratio);
  }

  private double referenceOf(double[] values) {
    return PeerGroup.referenceOf(values, metric, criteria.tolerance(), outliers.among(values));
  }
}
