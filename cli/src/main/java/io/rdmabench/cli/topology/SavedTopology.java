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
import java.time.Duration;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Reads a fabric from a dump or from a saved report, gzipped or not. */
final class SavedTopology {
  private static final int PEEKED_BYTES = 256;

  /** A zip, or a brace after any byte order mark and space. */
  private static final Pattern REPORT = Pattern.compile("PK\\x03\\x04|[\\x00\\s\\xbb-\\xff]*\\{");

  private SavedTopology() {}

  /** The interval is the one between the readings of counters, unless a benchmark's is known. */
  static SeenFabric read(String file, Duration interval) {
    return InputFiles.read(
        file,
        "dump",
        (name, content) -> {
          try {
            return read(name, new BufferedInputStream(content), interval);
          } catch (EOFException | ZipException e) {
            throw new InvalidInputException(
                name + " is cut short or damaged. Copy it again, or save it again.");
          }
        });
  }

  private static SeenFabric read(String name, InputStream file, Duration interval)
      throws IOException {
    boolean isGzipped = startOf(file).startsWith("\u001f\u008b");
    InputStream content = isGzipped ? new BufferedInputStream(new GZIPInputStream(file)) : file;
    if (REPORT.matcher(startOf(content)).lookingAt()) {
      return of(name, InputFiles.report(name, content), interval);
    }
    Dump dump = Dump.read(name, content);
    return new SeenFabric(new Topology(dump.nodes()), dump.findings(), interval);
  }

  private static SeenFabric of(String name, Report report, Duration interval) {
    if (report.topology().isEmpty()) {
      throw new InvalidInputException(
          name + " is a report with no topology. Save one with: rdmabench topology -o json");
    }
    Report.Benchmark run = report.benchmark();
    Set<String> gaps = Set.of(Reason.SubnetNotSeen.name(), Reason.DumpIncomplete.name());
    return new SeenFabric(
        new Topology(report.topology()),
        report.findings().stream().filter(finding -> gaps.contains(finding.reason())).toList(),
        run == null || run.startTime() == null || run.completionTime() == null
            ? interval
            : Duration.between(run.startTime(), run.completionTime()));
  }

  private static String startOf(InputStream content) throws IOException {
    content.mark(PEEKED_BYTES);
    byte[] start = content.readNBytes(PEEKED_BYTES);
    content.reset();
    return new String(start, ISO_8859_1);
  }
}
