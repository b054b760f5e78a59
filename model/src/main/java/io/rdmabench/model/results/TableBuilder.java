package io.rdmabench.model.results;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Collects samples, in any order, into an ungraded table. It sums the flows of each incast. */
public final class TableBuilder {
  private final List<Thresholds> thresholds;
  private final Set<String> incastTests = new HashSet<>();
  private final Map<WorkloadId, PackedRows> rows = new LinkedHashMap<>();
  private final Map<Endpoint, Endpoint> endpoints = new HashMap<>();
  private final Map<String, Metric> metricOfTest = new HashMap<>();

  /** Retests and problems, which are joined with the first readings at the end. */
  private final Map<WorkloadId, Map<PortPair, List<Sample>>> deferred = new HashMap<>();

  private final Map<IncastKey, IncastSum> sums = new LinkedHashMap<>();

  private final Map<WorkloadId, Map<PortPair, Double>> loadedP99Micros = new HashMap<>();
  private final Set<String> burnInTests = new HashSet<>();
  private final Map<WorkloadId, BurnInRows> burnIns = new HashMap<>();

  private record IncastKey(WorkloadId workload, PortId target, int round) {}

  public TableBuilder(List<Thresholds> thresholds) {
    this.thresholds = thresholds;
    thresholds.stream()
        .filter(own -> own.pattern() == PatternSpec.Type.Incast)
        .forEach(own -> incastTests.add(own.test()));
  }

  /** Call it before the test's outcomes are added. A failed pair does not show its metric. */
  public void setMetric(String test, Metric metric) {
    metricOfTest.put(test, metric);
  }

  /** Call it before the test's outcomes are added. */
  public void markBurnIn(String test) {
    burnInTests.add(test);
  }

  /** Marks an incast in a run that has no thresholds yet to say so. */
  void markIncast(String test) {
    incastTests.add(test);
  }

  /** Adds an outcome as the given sample, unless it is an experiment with other settings. */
  public void add(Outcome outcome, Sample sample) {
    if (outcome.is(Experiment.Kind.UnderLoad) && sample.isEvidence() && sample.problem() == null) {
      loadedP99Micros
          .computeIfAbsent(WorkloadId.of(outcome), _ -> new HashMap<>())
          .put(outcome.pair(), sample.value(Metric.P99LatencyMicros));
    }
    if (!outcome.keepsSettings()) {
      return;
    }
    WorkloadId workload = WorkloadId.of(outcome);
    if (!outcome.retest() && burnInTests.contains(outcome.test())) {
      burnIns.computeIfAbsent(workload, _ -> new BurnInRows()).timeline.add(outcome);
    }
    if (outcome instanceof Measurement measured) {
      metricOfTest.put(outcome.test(), Metric.of(measured.settings().measure()));
      if (incastTests.contains(outcome.test())) {
        sums.computeIfAbsent(
                new IncastKey(workload, outcome.server().id(), outcome.round()),
                _ -> new IncastSum(workload, sample))
            .add(measured, sample.validity());
        return;
      }
    }
    add(workload, sample);
  }

  public void add(StorageMeasurement measured, Set<String> busyNodes) {
    Sample.of(measured, busyNodes).forEach(sample -> add(WorkloadId.of(measured), sample));
  }

  private void add(WorkloadId workload, Sample sample) {
    PackedRows series = rows.computeIfAbsent(workload, _ -> new PackedRows(endpoints));
    BurnInRows burnIn = burnIns.get(workload);
    if (burnIn != null && !sample.retest()) {
      burnIn.add(rowOf(workload, List.of(sample)), series);
    } else if (sample.retest() || sample.problem() != null) {
      deferred
          .computeIfAbsent(workload, _ -> new LinkedHashMap<>())
          .computeIfAbsent(sample.pair(), _ -> new ArrayList<>())
          .add(sample);
    } else {
      series.add(rowOf(workload, List.of(sample)));
    }
  }

  /** The sums so far, so that the judge can invalidate some before the table is built. */
  public Collection<IncastSum> incastSums() {
    return sums.values();
  }

  /** Call it once. */
  public ResultTable build() {
    sums.values().forEach(sum -> add(sum.workload(), sum.sample()));
    // The thresholds are in the order of the plan.
    List<ResultSeries> series =
        Stream.concat(thresholds.stream().map(Thresholds::workload), rows.keySet().stream())
            .distinct()
            .filter(rows::containsKey)
            .map(this::seriesOf)
            .toList();
    return new ResultTable(series, thresholds);
  }

  private ResultSeries seriesOf(WorkloadId workload) {
    PackedRows series = requireNonNull(rows.get(workload));
    Map<PortPair, List<Sample>> later = deferred.getOrDefault(workload, Map.of());
    for (int index = 0; index < series.size() && !later.isEmpty(); index++) {
      Sample first = series.get(index).first();
      List<Sample> samples = later.remove(first.pair());
      if (samples != null) {
        samples.add(first);
        series.update(index, rowOf(workload, samples));
      }
    }
    later.values().forEach(samples -> series.add(rowOf(workload, samples)));
    loadedP99Micros
        .getOrDefault(workload, Map.of())
        .forEach((pair, micros) -> addLoadedTail(series, pair, micros));
    return new ResultSeries(
        series,
        !workload.isStorage() && incastTests.contains(workload.test()),
        thresholds.stream().filter(own -> own.workload().equals(workload)).toList(),
        burnIns.containsKey(workload) ? burnIns.get(workload).timeline : null);
  }

  private void addLoadedTail(PackedRows series, PortPair pair, double p99Micros) {
    int index = series.find(pair);
    if (index >= 0) {
      PairResult quiet = series.get(index);
      series.update(
          index,
          rowOf(
              quiet.workload(),
              quiet.samples().stream()
                  .map(each -> each.problem() == null ? each.underLoad(p99Micros) : each)
                  .toList()));
    }
  }

  private PairResult rowOf(WorkloadId workload, List<Sample> samples) {
    return PairResult.of(
        workload,
        metricOfTest.getOrDefault(workload.test(), Metric.BandwidthGbps),
        samples.stream()
            .sorted(comparing(Sample::retest).thenComparingInt(Sample::round))
            .toList());
  }
}
