package io.rdmabench.report;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.NodeFaults;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.view.Groups;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** The nodes to take out of service, each on a line with its name and a reason for scontrol. */
final class DrainList {
  private static final int MAX_REASON_LENGTH = 200;

  private DrainList() {}

  static void write(Report report, Writer out) throws IOException {
    for (List<Finding> ofNode :
        Groups.by(
                NodeFaults.in(report.phase(), report.findings(), report.hosts()),
                finding -> requireNonNull(finding.node()))
            .toList()) {
      Finding worst = ofNode.getFirst();
      String more = ofNode.size() == 1 ? "" : " (and %d more)".formatted(ofNode.size() - 1);
      String reason =
          "rdmabench %s%s%s: %s"
              .formatted(
                  report.simulated() ? "SIMULATED " : "",
                  worst.reason(),
                  more,
                  worst.message().split("(?<=\\.) ", 2)[0]);
      out.write(plain(requireNonNull(worst.node())).replace(' ', '_') + " ");
      out.write(StringUtils.abbreviate(plain(reason), MAX_REASON_LENGTH) + "\n");
    }
  }

  /**
   * Printable ASCII, without the quotes that scontrol strips or the bar that sinfo's parsers split
   * at.
   */
  private static String plain(String text) {
    return text.replace("µ", "u")
        .replace("→", "->")
        .replaceAll("[^ -~]|[\"'`\\\\|]", " ")
        .replaceAll(" +", " ");
  }
}
