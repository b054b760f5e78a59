package io.rdmabench.report;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.view.Groups;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The nodes to take out of service, each on a line with its name and a reason for scontrol. Only a
 * fault that was proved in a node lists it, so an error or a slow pair lists none.
 */
final class DrainList {
  private static final int MAX_REASON_LENGTH = 200;

  private DrainList() {}

  static void write(Report report, Writer out) throws IOException {
    if (report.phase() != Phase.Failed) {
      return;
    }
    Stream<Finding> faults =
        report.findings().stream().filter(finding -> isNodeFault(finding, report));
    for (List<Finding> ofNode :
        Groups.by(faults, finding -> requireNonNull(finding.node())).toList()) {
      Finding worst = ofNode.getFirst();
      String more = ofNode.size() == 1 ? "" : " (and %d more)".formatted(ofNode.size() - 1);
      String reason =
          "rdmabench %s%s: %s"
              .formatted(worst.reason(), more, worst.message().split("(?<=\\.) ", 2)[0]);
      out.write(plain(requireNonNull(worst.node())).replace(' ', '_') + " ");
      out.write(StringUtils.abbreviate(plain(reason), MAX_REASON_LENGTH) + "\n");
    }
  }

  private static boolean isNodeFault(Finding finding, Report report) {
    return finding.node() != null
        && Subject.isCulprit(finding)
        // A report of a later release may have reasons that this one does not know.
        && Stream.of(Reason.values())
            .anyMatch(reason -> reason.provesNodeFault() && reason.name().equals(finding.reason()))
        && !awaitsSubnetManager(finding, report);
  }

  /** When the subnet manager is down, every healthy port that comes up stays inactive. */
  private static boolean awaitsSubnetManager(Finding finding, Report report) {
    return finding.reason().equals(Reason.PortDown.name())
        && report.hosts().stream()
            .filter(host -> host.node().equals(finding.node()))
            .flatMap(host -> host.ports().stream())
            .filter(
                port ->
                    port.device().equals(finding.device())
                        && Objects.equals(port.port(), finding.port()))
            .anyMatch(port -> port.hasLink() && !port.isActive());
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
