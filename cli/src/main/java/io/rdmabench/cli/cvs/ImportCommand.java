package io.rdmabench.cli.cvs;

import static java.util.Objects.requireNonNull;

import io.rdmabench.cli.input.Inputs;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.report.Format;
import io.rdmabench.report.view.PlainText;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Turns another tool's configuration into a resource. */
@Command(
    name = "import",
    description = "Turns another tool's configuration into an RdmaBenchmark.",
    subcommands = ImportCommand.Cvs.class)
public final class ImportCommand {
  /** AMD's Cluster Validation Suite. */
  @Command(
      name = "cvs",
      description =
          "Turns a MORI configuration of AMD's Cluster Validation Suite into an RdmaBenchmark."
              + " Standard error lists each <changeme>, and each part that is not carried over.",
      exitCodeList = {"0:The resource was printed", "2:Bad input", "3:It could not be written"},
      footerHeading = "%nExample:%n",
      footer =
          "  ${ROOT-COMMAND-NAME} import cvs mi35x_mori_config.json --cluster-file cluster.json"
              + " >mori.yaml")
  static final class Cvs implements Runnable {
    @CommandLine.Spec private @Nullable CommandSpec command;

    @Parameters(
        paramLabel = "FILE",
        description = "The MORI configuration; - reads standard input.")
    private String file = "";

    @Option(
        names = {"--cluster-file", "--cluster_file"},
        paramLabel = "FILE",
        description = "The cluster file, for its nodes.")
    private @Nullable String clusterFile;

    @Option(
        names = "--name",
        paramLabel = "NAME",
        description = "The resource's name. Default: mori.")
    private String name = "mori";

    @Option(
        names = "--memory",
        paramLabel = "TYPE",
        description = "Rocm (the default, as in CVS), Cuda or Host.")
    private MemorySpec.Type memory = MemorySpec.Type.Rocm;

    @Option(
        names = {"-o", "--output"},
        paramLabel = "FORMAT",
        description = "text (YAML, the default) or json.")
    private Format format = Format.TEXT;

    @Override
    public void run() {
      CommandLine console = requireNonNull(command).commandLine();
      var resource = new RdmaBenchmark();
      resource.getMetadata().setName(Inputs.name(name));
      CvsImport imported =
          CvsImport.of(read(file), Optional.ofNullable(clusterFile).map(Cvs::read), memory);
      resource.setSpec(imported.spec());
      console.getOut().print(format.ofResource(resource));
      console.getOut().flush();
      imported.notes().lines().forEach(line -> console.getErr().println(PlainText.escape(line)));
    }

    private static CvsFile read(String path) {
      return Inputs.read(
          path,
          "JSON",
          (called, input) -> CvsFile.read(called, input.readNBytes(CvsFile.MAX_BYTES + 1)));
    }
  }
}
