package io.rdmabench.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Format;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.function.IntConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/**
 * Reads a report that may be gzipped or zipped, and refuses a zip bomb. It does not use ZipFile or
 * go by the file's name, since a report may come through a pipe.
 */
final class CompressedReport {
  private static final String ZIP_MAGIC = "504b";
  private static final String GZIP_MAGIC = "1f8b";
  private static final long MAX_RATIO = 500;

  /** Up to this size, any compression ratio is allowed. */
  private static final long SMALL_BYTES = 16 * Sizes.MIB;

  private final String name;
  private final InputStream compressed;
  private long compressedBytes;
  private long uncompressedBytes;

  private CompressedReport(String name, InputStream content) {
    this.name = name;
    compressed = new CountingStream(content, count -> compressedBytes += count);
  }

  /** The name is for error messages. */
  static Report read(String name, InputStream content) throws IOException {
    var input = new PushbackInputStream(content, 2);
    byte[] magic = input.readNBytes(2);
    input.unread(magic);
    try {
      return switch (HexFormat.of().formatHex(magic)) {
        case ZIP_MAGIC -> new CompressedReport(name, input).fromZip();
        case GZIP_MAGIC -> ReportFile.read(name, gunzip(name, input));
        default -> ReportFile.read(name, input);
      };
    } catch (EOFException | ZipException e) {
      throw new InvalidInputException(
          name + " is cut short or damaged. Copy it again, or save it again.");
    }
  }

  static InputStream gunzip(String name, InputStream content) throws IOException {
    var file = new CompressedReport(name, content);
    return new CountingStream(new GZIPInputStream(file.compressed), file::checkRatio);
  }

  /** A zip that was made by hand may hold its report in any folder, and under any name. */
  private Report fromZip() throws IOException {
    // Windows writes entry names in its own code page. Latin-1 decodes any byte.
    var zip = new ZipInputStream(compressed, ISO_8859_1);
    InputStream content = new CountingStream(zip, this::checkRatio);
    var reports = new LinkedHashMap<String, Report>();
    var noReport =
        new InvalidInputException(
            "%s holds no %s. Save a report with -o zip.".formatted(name, Format.JSON.fileName()));
    for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
      if (entry.getName().equals(Format.JSON.fileName())) {
        return ReportFile.read(name, content);
      } else if (entry.getName().matches("(?is).*\\.json")) {
        try {
          reports.put(entry.getName(), ReportFile.read(entry.getName() + " in " + name, content));
        } catch (InvalidInputException e) {
          // Other JSON files are skipped, but a damaged report.json is always an error.
          if (entry.getName().matches("(?s).*[/\\\\]report\\.json")) {
            throw e;
          }
          noReport = e;
        }
      }
      if (reports.size() > 1) {
        throw new InvalidInputException(
            "%s holds more than one report: %s. Unpack it, and name the one that you mean."
                .formatted(name, String.join(" and ", reports.keySet())));
      }
      // Skipping an entry inflates it too, so its bytes must be counted.
      content.transferTo(OutputStream.nullOutputStream());
    }
    if (reports.isEmpty()) {
      throw noReport;
    }
    return reports.firstEntry().getValue();
  }

  private void checkRatio(int moreBytes) {
    uncompressedBytes += moreBytes;
    if (uncompressedBytes > SMALL_BYTES && uncompressedBytes > MAX_RATIO * compressedBytes) {
      throw new InvalidInputException(
          "%s unpacks to more than %d times its size, which is the limit. If you trust it, unpack it and name its JSON file."
              .formatted(name, MAX_RATIO));
    }
  }

  /** Passes the size of each read to a counter. */
  private static final class CountingStream extends InputStream {
    private final InputStream source;
    private final IntConsumer counter;

    CountingStream(InputStream source, IntConsumer counter) {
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
      int count = source.read(into, offset, length);
      counter.accept(Math.max(0, count));
      return count;
    }
  }
}
