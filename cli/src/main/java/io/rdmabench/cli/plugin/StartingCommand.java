package io.rdmabench.cli.plugin;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.cli.cluster.ApiErrors;
import io.rdmabench.cli.cluster.ReportFetcher;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.cli.output.Rerun;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Creates a benchmark, shows its progress, prints its report and exits with its verdict. */
abstract class StartingCommand extends ClusterCommand {
  @Mixin final ReportOutput output = new ReportOutput();

  @Option(
      names = "--wait",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description =
          "Whether to wait for the verdict, which is the default. Otherwise it prints the name"
              + " alone.")
  private boolean waits;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description =
          "How long to wait, the queue included, such as 20m. The benchmark goes on. Default: no"
              + " limit.")
  private @Nullable Duration timeout;

  /**
   * Follows a benchmark that was just created. A rerun also says what became of the earlier
   * failures.
   */
  final int follow(RdmaBenchmark created, @Nullable Rerun rerun) throws InterruptedException {
    String name = created.name();
    if (!waits) {
      out().println(name);
      return 0;
    }
    progress().note("Created the benchmark %s.".formatted(name));
    var results = new ReportFetcher(client(), awaitEnd(created, timeout));
    Report report;
    try {
      report = results.report();
    } catch (KubernetesClientException e) {
      // The status still has the verdict, even if the ConfigMaps cannot be read.
      progress().note("note: this report has no measurements. " + ApiErrors.explain(e));
      report = results.summary();
    }
    Supplier<String> command = () -> rerunOf(name, output);
    Rerun.Ending ending =
        rerun == null
            ? new Rerun.Ending(report, FollowUp.of(report.phase(), command))
            : rerun.after(report, command, rerunOf(rerun.earlier().name(), output));
    output.write(ending.report(), output.holdsLogs() ? logs(results) : List.of(), ending.next());
    return ExitCode.of(ending.report());
  }

  /** Whether the user gave a flag that only a cluster can follow. */
  final boolean limitsWaiting() {
    return !waits || timeout != null;
  }

  private List<RunnerLog> logs(ReportFetcher results) {
    try {
      return results.logs();
    } catch (KubernetesClientException e) {
      progress().note("note: this zip has no logs. " + ApiErrors.explain(e));
      return List.of();
    }
  }
}
