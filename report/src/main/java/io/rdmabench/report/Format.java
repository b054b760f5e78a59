package io.rdmabench.report;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.html.ReportHtml;
import io.rdmabench.report.text.ReportText;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Locale;

/** The output formats, each with the name of its usual file. */
public enum Format {
  TEXT("report.txt"),
  WIDE("report.txt"),
  JSON("report.json"),
  HTML("report.html"),
  CSV("report.csv"),
  JUNIT("junit.xml"),
  DRAIN("report.drain"),
  ZIP("report.zip");

  /** The formats that every command has. */
  public static final List<Format> PLAIN = List.of(TEXT, JSON);

  private final String fileName;

  Format(String fileName) {
    this.fileName = fileName;
  }

  /**
   * The format that a file name's extension stands for, else text. The name must be in lower case.
   */
  public static Format ofFileName(String name) {
    String extension = name.substring(name.lastIndexOf('.') + 1).replaceFirst("^htm$", "html");
    for (Format format : values()) {
      if (name.contains(".")
          && format != WIDE
          && (extension.equals(format.label()) || format.fileName.endsWith("." + extension))) {
        return format;
      }
    }
    return TEXT;
  }

  /** Its name in a zip. */
  public String fileName() {
    return fileName;
  }

  /** Writes any format but ZIP, and leaves the writer open. The writer must encode UTF-8. */
  public void write(Report report, FollowUp next, Writer target) throws IOException {
    var out = new BufferedWriter(target);
    switch (this) {
      case TEXT -> out.append(new ReportText(report, next).fitted()).append('\n');
      case WIDE -> out.append(new ReportText(report, next).wide()).append('\n');
      case JSON -> writeJson(report, out);
      case HTML -> ReportHtml.write(report, next, out);
      case CSV -> ReportCsv.write(report, out);
      case JUNIT -> ReportJunit.write(report, out);
      case DRAIN -> DrainList.write(report, out);
      case ZIP -> throw new IllegalArgumentException("a zip is not text");
    }
    out.flush();
  }

  /** Writes any document as indented JSON, and leaves the writer open. */
  public static void writeJson(Object document, Writer out) throws IOException {
    Json.MAPPER
        .writerWithDefaultPrettyPrinter()
        .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
        .writeValue(out, document);
    out.append('\n').flush();
  }

  /** A Kubernetes resource in this format, where text means YAML. */
  public String ofResource(Object resource) {
    return this == JSON
        ? Json.MAPPER.valueToTree(resource).toPrettyString() + "\n"
        : ResourceFile.toYaml(resource);
  }

  /** The value of {@code -o}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
