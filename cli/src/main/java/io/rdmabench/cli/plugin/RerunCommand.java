package io.rdmabench.cli.plugin;

import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.crds.RdmaBenchmark;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs a benchmark's spec again under a new name. */
@Command(
    name = "rerun",
    abbreviateSynopsis = true,
    description =
        "Runs a benchmark again under a new name, as submit does. The first keeps its results.",
    footerHeading = "%nExample:%n",
    footer = {
      "  ${ROOT-COMMAND-NAME} rerun fabric",
      "  ${ROOT-COMMAND-NAME} compare fabric fabric-rerun-1"
    })
public final class RerunCommand extends StartingCommand {
  @Parameters(paramLabel = "BENCHMARK", description = "The benchmark to repeat.")
  private String original = "";

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "The new one's name. Default: BENCHMARK-rerun-1, or the next number that is free.")
  private @Nullable String name;

  @Override
  RdmaBenchmark create() {
    String checked = name == null ? null : FlagValues.name(name);
    return benchmarks().repeat(benchmarks().require(original), checked);
  }
}
