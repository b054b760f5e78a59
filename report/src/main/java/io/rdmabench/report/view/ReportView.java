package io.rdmabench.report.view;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A report together with its table of results, from which every figure and grade is read. */
public record ReportView(
    Report report, ResultTable table, Topology topology, List<FabricPart> fabric) {
  /** The notice on each output of {@code rdmabench simulate}. */
  public static final String SIMULATED =
      "SIMULATED: no hardware was measured. The hosts, the faults and all figures are made up.";

  public ReportView(Report report) {
    this(report, new Topology(report.topology()));
  }

  private ReportView(Report report, Topology topology) {
    this(report, ResultTable.of(report), topology, FabricPart.of(topology));
  }

  public SwitchPorts switchPorts() {
    return new SwitchPorts(report.hosts(), topology);
  }

  public String name() {
    return Optional.ofNullable(report.benchmark()).map(Report.Benchmark::name).orElse("rdmabench");
  }

  public Optional<Instant> startTime() {
    return Optional.ofNullable(report.benchmark()).map(Report.Benchmark::startTime);
  }

  public Optional<Duration> duration() {
    return Optional.ofNullable(report.benchmark())
        .map(Report.Benchmark::completionTime)
        .flatMap(end -> startTime().map(start -> Duration.between(start, end)));
  }

  public Stream<Outcome> outcomes() {
    return allOutcomes().filter(Outcome::keepsSettings);
  }

  /** With the experiments that changed the settings, and so have no row in the table. */
  public Stream<Outcome> allOutcomes() {
    return Stream.concat(report.measurements().stream(), report.problems().stream());
  }

  /** The verbs tests that have a result, in the order of the spec. */
  public List<TestView> verbsTests() {
    return table.series().stream()
        .filter(series -> !series.workload().isStorage())
        .map(series -> series.workload().test())
        .distinct()
        .flatMap(name -> test(name).stream())
        .toList();
  }

  /** A verbs or storage test, unless it has no result. */
  public Optional<TestView> test(String name) {
    return table.series(name).isEmpty()
        ? Optional.empty()
        : Optional.of(
            new TestView(
                name, table, outcomes().filter(each -> each.test().equals(name)).toList()));
  }

  /** The measurements of each storage test. */
  public Stream<List<StorageMeasurement>> storageTests() {
    return Groups.by(report.storageMeasurements().stream(), StorageMeasurement::test);
  }

  /** What fio measured in the reading that is graded. */
  public FioResult gradedResult(StorageMeasurement measured) {
    return table.rowOf(measured).sample().retest()
        ? requireNonNull(measured.retest())
        : measured.figures();
  }
}
