package io.rdmabench.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.Terminal;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Format;
import io.rdmabench.report.ReportZip;
import io.rdmabench.report.view.PlainText;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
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
          "text, json, html, csv, junit, zip, which holds them all and the runners' logs, or drain,"
              + " a line for each node with a proved fault. Default: what the name of --output-file"
              + " ends in, else text.")
  private @Nullable Format asked;

  @Option(
      names = "--output-file",
      paramLabel = "FILE",
      description =
          "Writes the report there, and only its verdict to standard output. A name that ends in"
              + " .gz is compressed.")
  private @Nullable Path path;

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

  public void write(Report report) {
    write(report, List.of());
  }

  public void write(Report report, List<RunnerLog> logs) {
    CommandLine console = requireNonNull(command).commandLine();
    String verdict = PlainText.escape(report.phase() + ": " + report.message());
    Optional<OutputFile> file = file();
    try {
      if (file.isPresent()) {
        file.get().write(bytes -> write(report, logs, bytes));
        console.getOut().println(verdict);
      } else if (format() == Format.ZIP || isGzipped()) {
        write(report, logs, new FileOutputStream(FileDescriptor.out));
      } else {
        format().write(report, console.getOut());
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
      format.write(report, out);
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

  private void write(Report report, List<RunnerLog> logs, OutputStream target) throws IOException {
    var buffered = new BufferedOutputStream(target);
    OutputStream bytes = isGzipped() ? new GZIPOutputStream(buffered) : buffered;
    if (format() == Format.ZIP) {
      ReportZip.write(report, logs, bytes);
    } else {
      format().write(report, new OutputStreamWriter(bytes, UTF_8));
    }
    if (bytes instanceof GZIPOutputStream gzip) {
      gzip.finish();
    }
    buffered.flush();
  }
}
