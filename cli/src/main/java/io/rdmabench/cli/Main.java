package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.runner.MeasurementException;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. Results go to standard output, and all else to standard error. */
@Command(
    name = "rdmabench",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = CommandLine.ScopeType.INHERIT,
    usageHelpWidth = 100,
    description = "Says how fast an RDMA fabric is, and which part is slow.",
    subcommands = {RunCommand.class, ServeCommand.class, ValidateCommand.class},
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Passed",
      "1:Failed: there is evidence against the fabric or a host",
      "2:Bad input",
      "3:Error or Cancelled: something was not measured"
    })
public final class Main {
  static final int BAD_INPUT = 2;
  static final int NOT_MEASURED = 3;

  private Main() {}

  public static void main(String[] arguments) {
    // Not the locale's encoding: under LANG=C that would turn µs into ?s.
    System.exit(
        execute(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .registerConverter(Format.class, Format::parse)
        .registerConverter(int.class, Inputs::wholeNumber)
        .registerConverter(Integer.class, Inputs::wholeNumber)
        .setParameterExceptionHandler((mistake, _) -> UsageErrors.explain(mistake))
        .setExecutionExceptionHandler(
            (failure, _, _) -> {
              if (failure instanceof InvalidInputException invalid) {
                invalid.mistakes().forEach(mistake -> err.println("error: " + mistake));
                return BAD_INPUT;
              }
              MeasurementException known = MeasurementException.from(failure);
              err.println("error: " + known.getMessage() + " " + known.remedy());
              return NOT_MEASURED;
            })
        .execute(arguments);
  }

  static int exitCode(Phase phase) {
    return phase == Phase.Passed ? 0 : phase == Phase.Failed ? 1 : NOT_MEASURED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"rdmabench " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
