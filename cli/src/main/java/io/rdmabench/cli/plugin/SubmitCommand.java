package io.rdmabench.cli.plugin;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.crds.RdmaBenchmark;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a file's benchmark in the cluster. */
@Command(
    name = "submit",
    abbreviateSynopsis = true,
    description =
        "Runs a benchmark in the cluster, shows its progress, and exits with its verdict.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ${ROOT-COMMAND-NAME} submit -f examples/quick.yaml",
      "  ${ROOT-COMMAND-NAME} submit -f accept.yaml --name accept-2 --output-file junit.xml"
    })
public final class SubmitCommand extends StartingCommand {
  @Option(
      names = {"-f", "--file", "--filename"},
      required = true,
      paramLabel = "FILE",
      description = "An RdmaBenchmark as YAML or JSON; - reads standard input.")
  private String file = "";

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Its name. Default: the file's, else a generated one.")
  private @Nullable String name;

  @Override
  int execute() throws InterruptedException {
    output.check();
    // The file is validated first, so that an invalid benchmark does not take up its name.
    RdmaBenchmark benchmark = InputFiles.resource(file);
    ObjectMeta metadata = benchmark.getMetadata();
    if (name != null) {
      metadata.setName(FlagValues.name(name));
    } else if (metadata.getName() == null && metadata.getGenerateName() == null) {
      metadata.setGenerateName("benchmark-");
    }
    return follow(benchmarks().create(benchmark), null);
  }
}
