package io.rdmabench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Signals;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.cvs.ImportCommand;
import io.rdmabench.cli.host.ExporterCommand;
import io.rdmabench.cli.host.InspectCommand;
import io.rdmabench.cli.host.ResourcesCommand;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.cli.input.ValidateCommand;
import io.rdmabench.cli.local.RunCommand;
import io.rdmabench.cli.local.ServeCommand;
import io.rdmabench.cli.output.FormatConverter;
import io.rdmabench.cli.plugin.CancelCommand;
import io.rdmabench.cli.plugin.CompareCommand;
import io.rdmabench.cli.plugin.DoctorCommand;
import io.rdmabench.cli.plugin.PreDeleteCommand;
import io.rdmabench.cli.plugin.ReportCommand;
import io.rdmabench.cli.plugin.RerunCommand;
import io.rdmabench.cli.plugin.SubmitCommand;
import io.rdmabench.cli.plugin.UnmarkCommand;
import io.rdmabench.cli.simulate.SimulateCommand;
import io.rdmabench.cli.topology.TopologyCommand;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Format;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.stats.EndpointResult;
import io.rdmabench.runner.stdio.StdioRunner;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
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
  private final Signals signals = new Signals();

  /** In the order of the help. Building one is slow, so only the one that is named is built. */
  private final Map<String, Supplier<Object>> commands = new LinkedHashMap<>();

  private Main() {
    commands.put("simulate", SimulateCommand::new);
    commands.put("submit", SubmitCommand::new);
    commands.put("report", ReportCommand::new);
    commands.put("rerun", () -> new RerunCommand(signals));
    commands.put("cancel", CancelCommand::new);
    commands.put("compare", CompareCommand::new);
    commands.put("doctor", DoctorCommand::new);
    commands.put("run", () -> new RunCommand(signals));
    commands.put("serve", ServeCommand::new);
    commands.put("inspect", () -> new InspectCommand(signals));
    commands.put("topology", () -> new TopologyCommand(signals));
    commands.put("resources", ResourcesCommand::new);
    commands.put("exporter", ExporterCommand::new);
    commands.put("validate", ValidateCommand::new);
    commands.put("import", ImportCommand::new);
    commands.put("completion", CompletionCommand::new);
    commands.put("unmark-nodes", UnmarkCommand::new);
    commands.put("pre-delete", PreDeleteCommand::new);
  }

  public static void main(String[] arguments) throws InterruptedException {
    if (List.of(arguments).equals(List.of(StdioRunner.ARGUMENT))) {
      StdioRunner.serve();
      System.exit(ExitCode.OK);
    }
    if (arguments.length > 0 && arguments[0].equals("run")) {
      Thread.ofPlatform().name("prepare JSON").daemon().start(Main::prepareJson);
    }
    // Always UTF-8: under LANG=C the locale's encoding would turn µs into ?s.
    System.exit(
        execute(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  /** Jackson takes a quarter of a second to study these, which another CPU can do meanwhile. */
  private static void prepareJson() {
    for (Class<?> type : List.of(BenchmarkSpec.class, EndpointTask.class, EndpointResult.class)) {
      var _ = List.of(Json.MAPPER.readerFor(type), Json.MAPPER.writerFor(type));
    }
    var _ = Json.MAPPER.writerFor(Report.class);
  }

  /** Runs one command, and returns its exit code. */
  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    var main = new Main();
    int exitCode = ExitCode.ERROR;
    try {
      exitCode = main.dispatch(out, err, main.withCommandFirst(List.of(arguments)));
      // A PrintWriter swallows I/O errors, so they are checked here for every command.
      if (out.checkError()) {
        err.println(
            "error: Standard output could not be written. Check that its disk has room, and that"
                + " its pipe is still read.");
        exitCode = ExitCode.ERROR;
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
      return ExitCode.OK;
    }
    try {
      return root.setExecutionExceptionHandler((failure, _, _) -> explain(failure, err))
          .execute(words.toArray(String[]::new));
    } catch (OutOfMemoryError e) {
      // The JVM would exit with 1, which means that the fabric failed.
      err.println(
          "error: Java's heap is full. Give it more, like this: RDMABENCH_JAVA_OPTS=-Xmx8g");
      return ExitCode.ERROR;
    }
  }

  /** Every command, with its flags. */
  public static CommandLine commands() {
    return new Main().commandLine("");
  }

  private CommandLine commandLine(String named) {
    var root =
        new CommandLine(this).setCommandName(System.getProperty("rdmabench.command", "rdmabench"));
    commands.forEach(
        (name, command) -> {
          if (name.equals(named) || !commands.containsKey(named)) {
            root.addSubcommand(name, command.get());
          }
        });
    return root.setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .registerConverter(Format.class, FormatConverter::plain)
        .registerConverter(Duration.class, FlagValues::time)
        .registerConverter(int.class, FlagValues::wholeNumber)
        .registerConverter(Integer.class, FlagValues::wholeNumber)
        .setParameterExceptionHandler((mistake, _) -> UsageErrors.explain(mistake));
  }

  /**
   * Moves the command's name to the front, since kubectl also takes flags such as --context before
   * it.
   */
  private List<String> withCommandFirst(List<String> words) {
    int position = 0;
    while (position < words.size() && words.get(position).startsWith("-")) {
      position +=
          words.get(position).contains("=")
                  || words.get(position).equals("--insecure-skip-tls-verify")
              ? 1
              : 2;
    }
    if (position == 0 || position >= words.size() || !commands.containsKey(words.get(position))) {
      return words;
    }
    var moved = new ArrayList<>(words);
    moved.addFirst(moved.remove(position));
    return moved;
  }

  private static int explain(Exception failure, PrintWriter err) {
    List<String> lines =
        switch (failure) {
          case InvalidInputException invalid -> invalid.messages();
          case CommandException _ -> List.of(String.valueOf(failure.getMessage()));
          default -> {
            MeasurementException known = MeasurementException.from(failure);
            yield List.of(known.getMessage() + " " + known.remedy());
          }
        };
    lines.forEach(line -> err.println("error: " + PlainText.escapeLines(line)));
    return failure instanceof InvalidInputException ? ExitCode.BAD_INPUT : ExitCode.ERROR;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"rdmabench " + Subcommand.version()};
    }
  }
}
