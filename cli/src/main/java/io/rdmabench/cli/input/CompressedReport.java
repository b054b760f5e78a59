package io.rdmabench.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.ReportZip;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.function.IntConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/**
 * Reads a report from a gzip or a zip file as it streams by. A file that unpacks to far more than
 * any report of its size does is refused.
 */
final class CompressedReport {
  private static final long MAX_GROWTH = 500;
  private static final long FREE_BYTES = 16 * Sizes.MIB;

  private final String name;
  private final InputStream packed;
  private long packedBytes;
  private long unpackedBytes;

  /** The name is for messages. */
  CompressedReport(String name, InputStream content) {
    this.name = name;
    packed = new Counted(content, count -> packedBytes += count);
  }

  Report fromGzip() throws IOException {
    try {
      return ReportFile.read(name, new Counted(new GZIPInputStream(packed), this::countUnpacked));
    } catch (EOFException | ZipException e) {
      throw damaged();
    }
  }

  /** A zip that was packed by hand may hold its report in any folder, and under any name. */
  Report fromZip() throws IOException {
    // Windows writes names in a code page of its own, and Latin-1 takes any byte.
    var zip = new ZipInputStream(packed, ISO_8859_1);
    InputStream content = new Counted(zip, this::countUnpacked);
    var reports = new LinkedHashMap<String, Report>();
    InvalidInputException refusal =
        new InvalidInputException(
            "%s holds no %s. Save a report with -o zip.".formatted(name, ReportZip.JSON_ENTRY));
    try {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (entry.getName().equals(ReportZip.JSON_ENTRY)) {
          return ReportFile.read(name, content);
        } else if (entry.getName().matches("(?is).*\\.json")) {
          try {
            reports.put(entry.getName(), ReportFile.read(entry.getName() + " in " + name, content));
          } catch (InvalidInputException e) {
            // Other JSON may lie beside a report, but a faulty report must not hide behind one.
            if (entry.getName().matches("(?s).*[/\\\\]report\\.json")) {
              throw e;
            }
            refusal = e;
          }
        }
        if (reports.size() > 1) {
          throw new InvalidInputException(
              "%s holds more than one report: %s. Unpack it, and name the one that you mean."
                  .formatted(name, String.join(" and ", reports.keySet())));
        }
        content.transferTo(OutputStream.nullOutputStream());
      }
    } catch (EOFException | ZipException e) {
      throw damaged();
    }
    if (reports.isEmpty()) {
      throw refusal;
    }
    return reports.firstEntry().getValue();
  }

  private void countUnpacked(int count) {
    unpackedBytes += count;
    if (unpackedBytes > FREE_BYTES && unpackedBytes > MAX_GROWTH * packedBytes) {
      throw new InvalidInputException(
          "%s unpacks to more than %d times its size, which is the limit. If you trust it, unpack it and name its JSON file."
              .formatted(name, MAX_GROWTH));
    }
  }

  private InvalidInputException damaged() {
    return new InvalidInputException(
        name + " is cut short or damaged. Copy it again, or save it again.");
  }

  /** Tells how much each read gave. */
  private final class Counted extends InputStream {
    private final InputStream source;
    private final IntConsumer counter;

    Counted(InputStream source, IntConsumer counter) {
      this.source = source;
      this.counter = counter;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      try {
        int count = source.read(into, offset, length);
        counter.accept(Math.max(0, count));
        return count;
      } catch (EOFException | ZipException e) {
        // The JSON parser would take these for a fault in the report.
        throw damaged();
      }
    }
  }
}
