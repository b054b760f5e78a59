package io.rdmabench.cli.plugin;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.report.view.PlainText;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Stops a benchmark. */
@Command(
    name = "cancel",
    abbreviateSynopsis = true,
    description = "Stops a benchmark, and keeps what it has measured.",
    footerHeading = "%nExample:%n",
    footer = "  ${ROOT-COMMAND-NAME} cancel fabric")
public final class CancelCommand extends ClusterCommand {
  @Parameters(paramLabel = "BENCHMARK", description = "The benchmark to stop.")
  private String name = "";

  @Option(
      names = "--wait",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description = "Whether to wait until its runners have stopped, which is the default.")
  private boolean waits;

  @Option(names = "--timeout", paramLabel = "TIME", description = "How long to wait. Default: 2m.")
  private Duration timeout = Duration.ofMinutes(2);

  @Override
  int execute() throws InterruptedException {
    RdmaBenchmark benchmark = benchmarks().require(name);

    if (benchmark.phase().isFinal()) {
      out().printf("%s had already ended: %s.%n", benchmark.name(), benchmark.phase());
      return 0;
    }
    benchmarks().cancel(benchmark);
    out()
        .println(
            waits
                ? PlainText.escape(
                    benchmark.name()
                        + ": "
                        + awaitEnd(benchmark, timeout).statusOrEmpty().message())
                : benchmark.name() + " was told to stop.");
    return 0;
  }
}
