package io.rdmabench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** A report in each format, as the bytes of a file would give it back. */
public final class Rendered {
  private Rendered() {}

  public static String html(Report report) {
    return in(Format.HTML, report);
  }

  public static String text(Report report) {
    return in(Format.TEXT, report).stripTrailing();
  }

  public static String in(Format format, Report report) {
    var out = new StringWriter();
    try {
      format.write(report, FollowUp.NONE, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new String(out.toString().getBytes(UTF_8), UTF_8);
  }

  static List<Map<String, String>> csvRows(Report report) throws IOException {
    return new CsvMapper()
        .enable(CsvParser.Feature.FAIL_ON_MISSING_COLUMNS)
        .readerForMapOf(String.class)
        .with(CsvSchema.emptySchema().withHeader())
        .<Map<String, String>>readValues(in(Format.CSV, report))
        .readAll();
  }
}
