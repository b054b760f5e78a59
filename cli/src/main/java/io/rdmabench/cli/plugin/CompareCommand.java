package io.rdmabench.cli.plugin;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.cli.cluster.ReportFetcher;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.input.Inputs;
import io.rdmabench.cli.output.ComparisonReport;
import io.rdmabench.cli.output.ComparisonText;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.report.Format;
import io.rdmabench.report.view.PlainText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Holds one run against an earlier one. */
@Command(
    name = "compare",
    abbreviateSynopsis = true,
    description = "Shows what got slower from one run to another, and what changed on those hosts.",
    exitCodeList = {
      "0:Nothing got slower",
      "1:Something got slower",
      "2:Bad input",
      "3:The runs have nothing in common, or the later one lacks figures that it should have"
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ${ROOT-COMMAND-NAME} compare fabric fabric-rerun-1",
      "  ${ROOT-COMMAND-NAME} compare accepted.json fabric --bandwidth-tolerance 3%%"
    })
public final class CompareCommand extends ClusterCommand {
  @Parameters(
      index = "0",
      paramLabel = "EARLIER",
      description =
          "A benchmark, or a saved report: a path with a slash, or a file called *.json, *.gz or"
              + " *.zip.")
  private String earlierName = "";

  @Parameters(
      index = "1",
      paramLabel = "LATER",
      description = "The same, for the run that is held against it.")
  private String laterName = "";

  @Option(
      names = "--bandwidth-tolerance",
      paramLabel = "PERCENT",
      description = "How much lower a bandwidth may be. Default: that of the later run, else 10%%.")
  private @Nullable String bandwidth;

  @Option(
      names = "--latency-tolerance",
      paramLabel = "PERCENT",
      description =
          "How much higher a median latency may be. Default: that of the later run, else 100%%.")
  private @Nullable String latency;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  private Format format = Format.TEXT;

  /** A run, and the tolerances that it was judged by. */
  private record Loaded(ComparedRun run, ComparisonReport.Side side, List<Thresholds> marks) {}

  @Override
  int execute() throws IOException {
    Loaded earlier = load(earlierName);
    Loaded later = load(laterName);
    Instant first = earlier.side().startTime();
    Instant second = later.side().startTime();
    if (first != null && second != null && first.isAfter(second)) {
      progress()
          .note(
              "note: %s ran after %s. To see what got slower over time, swap them."
                  .formatted(earlierName, laterName));
    }
    Plan tolerances = tolerances(later);
    RunComparison found;
    try {
      found =
          RunComparison.of(
              earlier.run(),
              later.run(),
              tolerances.bandwidthTolerance(),
              tolerances.latencyTolerance());
    } catch (UncheckedIOException e) {
      throw ReportFetcher.unreadable(earlierName + " or " + laterName, e);
    }
    var report = ComparisonReport.of(earlier.side(), later.side(), tolerances, found);
    if (format == Format.JSON) {
      Format.writeJson(report, out());
    } else {
      ComparisonText.lines(report).forEach(line -> out().println(PlainText.escape(line)));
    }
    return ExitCode.of(report.phase());
  }

  private Loaded load(String name) {
    if (Inputs.namesFile(name)) {
      Report report = Inputs.report(name);
      Optional<Report.Benchmark> benchmark = Optional.ofNullable(report.benchmark());
      return new Loaded(
          new ComparedRun(
                  name,
                  benchmark.map(Report.Benchmark::spec).orElse(BenchmarkSpec.EMPTY),
                  report.hosts(),
                  Stream.<Outcome>concat(
                      report.measurements().stream(), report.problems().stream()),
                  report.storageMeasurements())
              .without(busyNodes(report)),
          new ComparisonReport.Side(
              name, report.phase(), benchmark.map(Report.Benchmark::startTime).orElse(null)),
          report.marks());
    }
    RdmaBenchmark benchmark = benchmarks().require(name);
    var results = new ReportFetcher(client(), benchmark);
    ComparedRun run = results.run();
    return new Loaded(
        run,
        new ComparisonReport.Side(
            run.name(), ReportFetcher.phaseOf(benchmark), results.header().startTime()),
        results.marks());
  }

  private static Set<String> busyNodes(Report report) {
    return report.findings().stream()
        .filter(finding -> finding.reason().equals(Reason.NodeBusy.name()))
        .flatMap(finding -> Stream.ofNullable(finding.node()))
        .collect(toSet());
  }

  /** The planner reads them, so that they are written as in a spec. */
  private Plan tolerances(Loaded later) {
    ObjectNode spec = Json.MAPPER.createObjectNode();
    spec.putObject("tolerance")
        .put("bandwidth", bandwidth != null ? bandwidth : inForce(later, false))
        .put("latency", latency != null ? latency : inForce(later, true));
    try {
      return Planner.plan(ResourceFile.spec(spec), Policy.DEFAULT);
    } catch (InvalidInputException e) {
      throw e.mapPaths(path -> path.replace("spec.tolerance.", "--") + "-tolerance");
    }
  }

  private static @Nullable String inForce(Loaded later, boolean forLatency) {
    if (later.marks().isEmpty()) {
      ToleranceSpec written = later.run().spec().tolerance();
      return written == null ? null : forLatency ? written.latency() : written.bandwidth();
    }
    Set<String> timed =
        Planner.plan(later.run().spec(), Policy.DEFAULT).workloads().stream()
            .filter(workload -> workload.settings().measure() == Measure.Latency)
            .map(Workload::test)
            .collect(toSet());
    return later.marks().stream()
        .filter(marks -> timed.contains(marks.test()) == forLatency)
        .findFirst()
        .map(marks -> Figures.number(marks.tolerancePercent()) + "%")
        .orElse(null);
  }
}
