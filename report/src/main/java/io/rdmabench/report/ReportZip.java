package io.rdmabench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.report.view.ReportView;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A report in every format that holds its figures, with its resource and the runners' logs, as one
 * zip file.
 */
public final class ReportZip {

  private ReportZip() {}

  /** Leaves the stream open. */
  public static void write(Report report, List<RunnerLog> logs, OutputStream out)
      throws IOException {
    var zip = new ZipOutputStream(out);
    Writer text = new OutputStreamWriter(zip, UTF_8);
    // JSON comes first, so that a reader of the stream need not unpack the others.
    var formats = new LinkedHashSet<>(List.of(Format.values()));
    formats.addFirst(Format.JSON);
    formats.removeAll(List.of(Format.TEXT, Format.ZIP, Format.DRAIN));
    for (Format format : formats) {
      zip.putNextEntry(new ZipEntry(format.fileName()));
      format.write(report, FollowUp.NONE, text);
    }
    if (report.benchmark() != null) {
      var resource = new RdmaBenchmark();
      resource.getMetadata().setName(report.benchmark().name());
      resource.setSpec(report.benchmark().spec());
      zip.putNextEntry(new ZipEntry("benchmark.yaml"));
      text.append(report.simulated() ? "# " + ReportView.SIMULATED + "\n" : "");
      text.append(ResourceFile.toYaml(resource)).flush();
    }
    for (List<RunnerLog> ofNode : Groups.by(logs.stream(), ReportZip::fileName).toList()) {
      zip.putNextEntry(new ZipEntry(fileName(ofNode.getFirst())));
      for (RunnerLog log : ofNode) {
        text.append(log.truncated() ? "[A part of this log was not kept.]\n" : "");
        text.append(PlainText.escapeLines(log.text().replace("\t", "    "))).flush();
      }
    }
    zip.finish();
  }

  /** A node's name must not become a path. */
  private static String fileName(RunnerLog log) {
    return "logs/%s.log".formatted(log.node().replaceAll("[^\\w.-]", "_"));
  }
}
