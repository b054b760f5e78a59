package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.cvs.ImportCommand;
import io.rdmabench.cli.host.ExporterCommand;
import io.rdmabench.cli.host.InspectCommand;
import io.rdmabench.cli.host.ResourcesCommand;
import io.rdmabench.cli.input.Inputs;
import io.rdmabench.cli.input.ValidateCommand;
import io.rdmabench.cli.local.RunCommand;
import io.rdmabench.cli.local.ServeCommand;
import io.rdmabench.cli.local.Signals;
import io.rdmabench.cli.output.Format;
import io.rdmabench.cli.plugin.CancelCommand;
import io.rdmabench.cli.plugin.CompareCommand;
import io.rdmabench.cli.plugin.DoctorCommand;
import io.rdmabench.cli.plugin.PreDeleteCommand;
import io.rdmabench.cli.plugin.ReportCommand;
import io.rdmabench.cli.plugin.RerunCommand;
import io.rdmabench.cli.plugin.SubmitCommand;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.runner.MeasurementException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. Results go to standard output, and all else to standard error. */
@Command(
    name = "rdmabench",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = CommandLine.ScopeType.INHERIT,
    usageHelpWidth = 100,
    description = "Says how fast an RDMA fabric is, which part is slow, and why.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Passed",
      "1:Failed: there is evidence against the fabric or a host",
      "2:Bad input",
      "3:Error or Cancelled: something was not measured, or output could not be written"
    })
public final class Main {
  static final int BAD_INPUT = 2;
  public static final int NOT_MEASURED = 3;

  /**
   * In the order of the help. Building one takes reflection, so only the one that is named is
   * built.
   */
  private static final List<Map.Entry<String, Class<?>>> COMMANDS =
      List.of(
          Map.entry("submit", SubmitCommand.class),
          Map.entry("report", ReportCommand.class),
          Map.entry("rerun", RerunCommand.class),
          Map.entry("cancel", CancelCommand.class),
          Map.entry("compare", CompareCommand.class),
          Map.entry("doctor", DoctorCommand.class),
          Map.entry("run", RunCommand.class),
          Map.entry("serve", ServeCommand.class),
          Map.entry("inspect", InspectCommand.class),
          Map.entry("resources", ResourcesCommand.class),
          Map.entry("exporter", ExporterCommand.class),
          Map.entry("validate", ValidateCommand.class),
          Map.entry("import", ImportCommand.class),
          Map.entry("completion", CompletionCommand.class),
          Map.entry("pre-delete", PreDeleteCommand.class));

  public final Signals signals = new Signals();

  private Main() {}

  public static void main(String[] arguments) {
    // Not the locale's encoding: under LANG=C that would turn µs into ?s.
    System.exit(
        execute(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  /** Returns the exit code. */
  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    var main = new Main();
    int exitCode = NOT_MEASURED;
    try {
      exitCode = main.dispatch(out, err, withCommandFirst(List.of(arguments)));
      // A PrintWriter keeps its failures to itself, so this one check serves every command.
      if (out.checkError()) {
        err.println(
            "error: Standard output could not be written. Check that its disk has room, and that"
                + " its pipe is still read.");
        exitCode = NOT_MEASURED;
      }
      return exitCode;
    } finally {
      main.signals.release(exitCode);
    }
  }

  private int dispatch(PrintWriter out, PrintWriter err, List<String> words) {
    String first = words.isEmpty() ? "" : words.getFirst();
    CommandLine root = commandLine(first).setOut(out).setErr(err);
    if (first.equals("__complete")) {
      Completions.of(root, words.subList(1, words.size())).forEach(out::println);
      return 0;
    }
    try {
      return root.setExecutionExceptionHandler((failure, _, _) -> explain(failure, err))
          .execute(words.toArray(String[]::new));
    } catch (OutOfMemoryError e) {
      // Left to the JVM it would exit with 1, which accuses the fabric.
      err.println(
          "error: Java's heap is full. Give it more, like this: RDMABENCH_JAVA_OPTS=-Xmx8g");
      return NOT_MEASURED;
    }
  }

  public static int exitCode(Phase phase) {
    return phase == Phase.Passed ? 0 : phase == Phase.Failed ? 1 : NOT_MEASURED;
  }

  /** Some mistakes in a spec show only once the hosts or the cluster are known. */
  public static int exitCode(Report report) {
    Set<String> mistakes =
        Set.of(Reason.InvalidSpec.name(), Reason.UnknownNode.name(), Reason.UnknownDevice.name());
    return report.findings().stream().map(Finding::reason).anyMatch(mistakes::contains)
        ? BAD_INPUT
        : exitCode(report.phase());
  }

  public static String version() {
    return requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unknown");
  }

  /** Every command, with its flags. */
  public static CommandLine commands() {
    return new Main().commandLine("");
  }

  private CommandLine commandLine(String named) {
    var root =
        new CommandLine(this).setCommandName(System.getProperty("rdmabench.command", "rdmabench"));
    boolean known = isCommand(named);
    for (Map.Entry<String, Class<?>> command : COMMANDS) {
      if (!known || command.getKey().equals(named)) {
        root.addSubcommand(command.getKey(), command.getValue());
      }
    }
    return root.setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .registerConverter(Format.class, Format::parse)
        .registerConverter(Duration.class, Inputs::time)
        .registerConverter(int.class, Inputs::wholeNumber)
        .registerConverter(Integer.class, Inputs::wholeNumber)
        .setParameterExceptionHandler((mistake, _) -> UsageErrors.explain(mistake));
  }

  /** kubectl's users also write flags such as --context before the command. */
  private static List<String> withCommandFirst(List<String> words) {
    int position = 0;
    while (position < words.size() && words.get(position).startsWith("-")) {
      position +=
          words.get(position).contains("=")
                  || words.get(position).equals("--insecure-skip-tls-verify")
              ? 1
              : 2;
    }
    if (position == 0 || position >= words.size() || !isCommand(words.get(position))) {
      return words;
    }
    var moved = new ArrayList<>(words);
    moved.addFirst(moved.remove(position));
    return moved;
  }

  private static boolean isCommand(String word) {
    for (Map.Entry<String, Class<?>> command : COMMANDS) {
      if (command.getKey().equals(word)) {
        return true;
      }
    }
    return false;
  }

  private static int explain(Exception failure, PrintWriter err) {
    List<String> lines =
        switch (failure) {
          case InvalidInputException invalid -> invalid.messages();
          case CommandException told -> List.of(String.valueOf(told.getMessage()));
          default -> {
            MeasurementException known = MeasurementException.from(failure);
            yield List.of(known.getMessage() + " " + known.remedy());
          }
        };
    lines.forEach(line -> err.println("error: " + PlainText.escapeLines(line)));
    return failure instanceof InvalidInputException ? BAD_INPUT : NOT_MEASURED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"rdmabench " + version()};
    }
  }
}
