package io.rdmabench.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.cli.command.Terminal;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Format;
import io.rdmabench.report.ReportZip;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.view.PlainText;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that choose a report's format and file, and the writing of the report. */
public final class ReportOutput {
  @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      converter = FormatConverter.class,
      description =
          "text, wide, which does not shorten a pass, json, html, csv, junit, zip, which holds them"
              + " all and the runners' logs, or drain, a line for each node with a proved fault."
              + " Default: what the name of --output-file ends in, else text.")
  private @Nullable Format asked;

  @Option(
      names = "--output-file",
      paramLabel = "FILE",
      description =
          "Writes the report there, and only its verdict and the next command to standard output. A"
              + " name that ends in .gz is compressed.")
  private @Nullable Path path;

  private record Content(Report report, List<RunnerLog> logs, FollowUp next) {}

  /** Refuses an output that cannot be written. Call it before a run, so that no report is lost. */
  public void check() {
    Optional<OutputFile> file = file();
    if (file.isEmpty() && format() == Format.ZIP && Terminal.OUT.isAttached()) {
      throw new InvalidInputException(
          "A zip is not for a terminal. Add --output-file report.zip, or redirect the output.");
    }
    file.ifPresent(each -> each.checkAs("--output-file"));
  }

  public boolean holdsLogs() {
    return format() == Format.ZIP;
  }

  public ShellLine shell() {
    return new ShellLine(requireNonNull(command).commandLine());
  }

  /**
   * A file from which the report can be read again: the user's own, or else one that is kept for
   * that.
   */
  public Optional<Path> saved(Report report) {
    if (path != null
        && (format() == Format.JSON || format() == Format.ZIP)
        && (Files.notExists(path) || Files.isRegularFile(path))
        && file().isPresent()) {
      return Optional.of(path.toAbsolutePath());
    }
    return KeptReports.keep(
        bytes ->
            write(
                Format.JSON,
                /* gzip= */ true,
                new Content(report, List.of(), FollowUp.NONE),
                bytes));
  }

  public void write(Report report, List<RunnerLog> logs, FollowUp given) {
    CommandLine console = requireNonNull(command).commandLine();
    // The same input would be refused again.
    FollowUp next = ExitCode.of(report) == ExitCode.BAD_INPUT ? FollowUp.NONE : given;
    var content = new Content(report, logs, next);
    String verdict =
        PlainText.escape(
            report.phase() + (report.simulated() ? " (simulated): " : ": ") + report.message());
    Optional<OutputFile> file = file();
    try {
      if (file.isPresent()) {
        file.get().write(bytes -> write(format(), isGzipped(), content, bytes));
        console.getOut().println(verdict);
        next.lines().forEach(console.getOut()::println);
      } else if (format() == Format.ZIP || isGzipped()) {
        write(format(), isGzipped(), content, new FileOutputStream(FileDescriptor.out));
      } else {
        format().write(report, next, console.getOut());
      }
      if (file.isEmpty() && format() != Format.TEXT && format() != Format.WIDE) {
        next.remarks().forEach(remark -> console.getErr().println(PlainText.escape(remark)));
      }
    } catch (IOException e) {
      throw new CommandException(
          "The report could not be written to %s: %s.%s"
              .formatted(
                  file.isPresent() ? path : "standard output",
                  OutputFile.reason(e),
                  file.isPresent() ? printInstead(report, console.getOut()) : "\n" + verdict));
    } finally {
      // A list of nodes to drain is empty after an Error too.
      if (console.getOut().checkError() || (format() == Format.DRAIN && file.isEmpty())) {
        console.getErr().println(verdict);
      }
    }
  }

  /** Prints the report, as JSON in place of a zip, and returns a sentence that says so. */
  private String printInstead(Report report, PrintWriter out) {
    Format format = format() == Format.ZIP ? Format.JSON : format();
    try {
      format.write(report, FollowUp.NONE, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.checkError()
        ? ""
        : " It went to standard output instead, as %s.".formatted(format.label());
  }

  /** The output file, unless it is standard output under another name, such as /dev/stdout. */
  private Optional<OutputFile> file() {
    return Optional.ofNullable(path).map(OutputFile::new).filter(file -> !file.isStandardOutput());
  }

  private Format format() {
    return asked != null ? asked : Format.ofFileName(fileName().replaceFirst("\\.gz$", ""));
  }

  private boolean isGzipped() {
    return fileName().endsWith(".gz");
  }

  private String fileName() {
    return path == null ? "" : path.toString().toLowerCase(Locale.ROOT);
  }

  private static void write(Format format, boolean gzip, Content content, OutputStream target)
      throws IOException {
    var buffered = new BufferedOutputStream(target);
    OutputStream bytes = gzip ? new GZIPOutputStream(buffered) : buffered;
    if (format == Format.ZIP) {
      ReportZip.write(content.report(), content.logs(), bytes);
    } else {
      format.write(content.report(), content.next(), new OutputStreamWriter(bytes, UTF_8));
    }
    if (bytes instanceof GZIPOutputStream packed) {
      packed.finish();
    }
    buffered.flush();
  }
}
