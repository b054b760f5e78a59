package io.rdmabench.cli.topology;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rdmabench.cli.dump.Dump;
import io.rdmabench.cli.input.InputFiles;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Topology;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.ZipException;

/** Reads a fabric from a dump or from a saved report, gzipped or not. */
final class SavedTopology {
  private static final int PEEKED_BYTES = 256;

  /** A zip, or a brace after any byte order mark and space. */
  private static final Pattern REPORT = Pattern.compile("PK\\x03\\x04|[\\x00\\s\\xbb-\\xff]*\\{");

  /** What cannot be found again from a report's nodes: how they were read, and for how long. */
  private static final Set<String> KEPT_REASONS =
      Set.of(
          Reason.SubnetNotSeen.name(),
          Reason.DumpIncomplete.name(),
          Reason.CableErrors.name(),
          Reason.SwitchErrorsRising.name());

  private SavedTopology() {}

  static SeenFabric read(String file) {
    return InputFiles.read(
        file,
        "dump",
        (name, content) -> {
          try {
            return read(name, new BufferedInputStream(content));
          } catch (EOFException | ZipException e) {
            throw new InvalidInputException(
                name + " is cut short or damaged. Copy it again, or save it again.");
          }
        });
  }

  private static SeenFabric read(String name, InputStream file) throws IOException {
    boolean isGzipped = startOf(file).startsWith("\u001f\u008b");
    InputStream content = isGzipped ? new BufferedInputStream(InputFiles.gunzip(name, file)) : file;
    if (REPORT.matcher(startOf(content)).lookingAt()) {
      return of(name, InputFiles.report(name, content));
    }
    Dump dump = Dump.read(name, content);
    return new SeenFabric(new Topology(dump.nodes()), dump.findings(), null);
  }

  private static SeenFabric of(String name, Report report) {
    if (report.topology().isEmpty()) {
      throw new InvalidInputException(
          name + " is a report with no topology. Save one with: rdmabench topology -o json");
    }
    return new SeenFabric(
        new Topology(report.topology()),
        report.findings().stream()
            .filter(finding -> KEPT_REASONS.contains(finding.reason()))
            .toList(),
        null);
  }

  private static String startOf(InputStream content) throws IOException {
    content.mark(PEEKED_BYTES);
    byte[] start = content.readNBytes(PEEKED_BYTES);
    content.reset();
    return new String(start, ISO_8859_1);
  }
}
