package io.rdmabench.cli.plugin;

import io.rdmabench.cli.cluster.ReportFetcher;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.cli.output.Rerun;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints the report of a benchmark, or a saved one in another format. */
@Command(
    name = "report",
    abbreviateSynopsis = true,
    description = "Prints a benchmark's full report, or a saved report in another format.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ${ROOT-COMMAND-NAME} report fabric",
      "  ${ROOT-COMMAND-NAME} report fabric -o html >fabric.html",
      "  ${ROOT-COMMAND-NAME} report fabric --output-file fabric.zip",
      "  ${ROOT-COMMAND-NAME} report -f fabric.json -o csv"
    })
public final class ReportCommand extends ClusterCommand {
  @Parameters(arity = "0..1", paramLabel = "BENCHMARK", description = "A benchmark in the cluster.")
  private @Nullable String name;

  @Option(
      names = {"-f", "--file", "--filename"},
      paramLabel = "FILE",
      description =
          "A report saved with -o json, gzipped or not, or with -o zip, which needs no cluster; -"
              + " reads standard input.")
  private @Nullable String file;

  @Mixin private final ReportOutput output = new ReportOutput();

  @Option(names = "--wait", description = "Shows progress until the benchmark ends.")
  private boolean waits;

  @Option(
      names = "--exit-code",
      description = "Exits with the verdict. Without it, printing any report is a success.")
  private boolean exitsWithVerdict;

  @Override
  int execute() throws InterruptedException {
    output.check();
    Report report;
    if (file != null && name == null) {
      report = InputFiles.report(file);
      output.write(report, List.of(), followUp(report, file));
    } else if (name != null && file == null) {
      report = fromCluster(name);
    } else {
      throw new InvalidInputException("Say which report: either a benchmark's name, or -f FILE.");
    }
    return exitsWithVerdict ? ExitCode.of(report) : 0;
  }

  /** A run between two hosts, or of one, cannot be repeated from its report. */
  private FollowUp followUp(Report report, String path) {
    Report.Benchmark run = report.benchmark();
    return run == null
            || (run.uid() == null && run.launch() == null)
            || Rerun.overwritesDisk(run.spec())
            || !Files.isRegularFile(Path.of(path))
        ? FollowUp.NONE
        : FollowUp.of(
            report.phase(), () -> rerunOf(InputFiles.namesFile(path) ? path : "./" + path, output));
  }

  private Report fromCluster(String named) throws InterruptedException {
    if (InputFiles.namesFile(named) && Files.exists(Path.of(named))) {
      throw new InvalidInputException(
          "%1$s is a file. To read a saved report, write -f %1$s.".formatted(named));
    }
    RdmaBenchmark benchmark = benchmarks().require(named);
    var results = new ReportFetcher(client(), waits ? awaitEnd(benchmark, null) : benchmark);
    Report report = results.report();
    if (!report.phase().isFinal()) {
      progress()
          .note(
              "note: it has not ended, so this is only what it has stored so far. Add --wait for"
                  + " all of it.");
    }
    output.write(
        report,
        output.holdsLogs() ? results.logs() : List.of(),
        FollowUp.of(report.phase(), () -> rerunOf(benchmark.name(), output)));
    return report;
  }
}
