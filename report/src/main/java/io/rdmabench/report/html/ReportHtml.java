package io.rdmabench.report.html;

import com.samskivert.mustache.Escapers;
import com.samskivert.mustache.Mustache;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;

/** A report as one HTML file that works offline. */
public final class ReportHtml {
  private ReportHtml() {}

  public static void write(Report report, Writer out) throws IOException {
    out.write(
        Mustache.compiler()
            .emptyStringIsFalse(true)
            .zeroIsFalse(true)
            .withEscaper(text -> Escapers.HTML.escape(PlainText.escapeLines(text)))
            .withLoader(name -> new StringReader(PageAssets.text(name + ".mustache")))
            .loadTemplate("page")
            .execute(Page.of(new ReportView(report))));
  }
}
