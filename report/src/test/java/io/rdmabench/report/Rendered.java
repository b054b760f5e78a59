package io.rdmabench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.results.Report;
import io.rdmabench.report.html.ReportHtml;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;

/** A report in each form, as the bytes of a file would give it back. */
public final class Rendered {
  private Rendered() {}

  private interface Form {
    void write(Report report, Writer out) throws IOException;
  }

  public static String html(Report report) {
    return in(ReportHtml::write, report);
  }

  static String csv(Report report) {
    return in(ReportCsv::write, report);
  }

  static String junit(Report report) {
    return in(ReportJunit::write, report);
  }

  private static String in(Form form, Report report) {
    var out = new StringWriter();
    try {
      form.write(report, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new String(out.toString().getBytes(UTF_8), UTF_8);
  }
}
