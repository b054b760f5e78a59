package io.rdmabench.cli.plugin;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.ComparisonReports;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
import io.rdmabench.cli.cluster.ReportFetcher;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.cli.output.ComparisonText;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.model.comparison.ComparisonReport;
import io.rdmabench.model.comparison.ComparisonReport.RunHeader;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Format;
import io.rdmabench.report.view.PlainText;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Compares a run with an earlier one. */
@Command(
    name = "compare",
    abbreviateSynopsis = true,
    description =
        "Shows what got slower or was fixed from one run to another, and what changed on the"
            + " hosts.",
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
      description = "The same, for the run that is compared with it.")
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

  private record Loaded(ComparedRun run, RunHeader header) {}

  @Override
  int execute() throws IOException {
    Loaded earlier = load(earlierName);
    Loaded later = load(laterName);
    Instant first = earlier.header().startTime();
    Instant second = later.header().startTime();
    if (first != null && second != null && first.isAfter(second)) {
      progress()
          .note(
              "note: %s ran after %s. To see what got slower over time, swap them."
                  .formatted(earlierName, laterName));
    }
    var comparison = new RunComparison(earlier.run(), later.run(), tolerance(later.run()));
    ComparisonReport report = ComparisonReports.of(earlier.header(), later.header(), comparison);
    if (format == Format.JSON) {
      Format.writeJson(report, out());
    } else {
      ComparisonText.lines(report).forEach(line -> out().println(PlainText.escape(line)));
    }
    return ExitCode.of(report.phase());
  }

  private Loaded load(String name) {
    if (InputFiles.namesFile(name)) {
      Report report = InputFiles.measuredReport(name);
      return new Loaded(ComparedRun.of(name, report), RunHeader.of(name, report));
    }
    RdmaBenchmark benchmark = benchmarks().require(name);
    var results = new ReportFetcher(client(), benchmark);
    ComparedRun run = results.run();
    return new Loaded(run, RunHeader.of(run.name(), results.summary()));
  }

  private Tolerance tolerance(ComparedRun later) {
    ToleranceSpec ofRun = later.tolerance();
    var wanted =
        new ToleranceSpec(
            bandwidth != null ? bandwidth : ofRun.bandwidth(),
            latency != null ? latency : ofRun.latency());
    try {
      return Tolerance.of(wanted);
    } catch (InvalidInputException e) {
      throw e.mapPaths(path -> path.replace("spec.tolerance.", "--") + "-tolerance");
    }
  }
}
