package io.rdmabench.cli.cvs;

import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.report.Format;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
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
  static final class Cvs extends Subcommand {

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
    public Integer call() {
      var resource = new RdmaBenchmark();
      resource.getMetadata().setName(FlagValues.name(name));
      CvsImport imported =
          CvsImport.of(read(file), Optional.ofNullable(clusterFile).map(Cvs::read), memory);
      resource.setSpec(imported.spec());
      out().print(format.ofResource(resource));
      out().flush();
      imported.notes().lines().forEach(this::log);
      return 0;
    }

    private static CvsFile read(String path) {
      return InputFiles.read(
          path,
          "JSON",
          (called, input) -> CvsFile.read(called, input.readNBytes(CvsFile.MAX_BYTES + 1)));
    }
  }
}
