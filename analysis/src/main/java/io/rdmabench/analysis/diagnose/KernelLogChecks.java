package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.diagnose.HostIssue.Affects;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reports the errors in a node's kernel log: one issue for each kind, which quotes the latest. */
final class KernelLogChecks {
  private KernelLogChecks() {}

  static List<HostIssue> beforeRun(Host host) {
    var latest = new TreeMap<KernelLine.Kind, KernelLine>();
    keepLatest(latest, requireNonNullElse(host.kernelLog(), List.of()));
    return latest.values().stream()
        .map(line -> issue(Reason.PastKernelError, host.node(), line, age(line)))
        .toList();
  }

  static HostIssue duringRun(String node, KernelLine line) {
    return issue(Reason.KernelError, node, line, "during the run");
  }

  /** Keeps the latest line of each kind, with a count of the earlier ones. */
  static void keepLatest(Map<KernelLine.Kind, KernelLine> latest, List<KernelLine> lines) {
    lines.forEach(line -> latest.merge(line.kind(), line, (earlier, _) -> line.replacing(earlier)));
  }

  private static HostIssue issue(Reason reason, String node, KernelLine line, String when) {
    String noun =
        switch (line.kind()) {
          case Rdma -> "an RDMA driver's error";
          case Pcie -> "a PCIe error";
          case Iommu -> "an IOMMU fault";
          case Gpu -> "a GPU's error";
        };
    String advice =
        switch (line.kind()) {
          case Rdma -> "Such errors come from the card's firmware, its cooling or its transceiver.";
          case Pcie -> "Reseat the device that it names, and any riser.";
          case Iommu ->
              "A device reached for memory that was not mapped: check its driver, and with GPU"
                  + " memory, the IOMMU's mode.";
          case Gpu -> "Look the error up in the GPU maker's list, and check that GPU.";
        };
    String more = line.totalLines() == 1 ? "" : ", and %d more".formatted(line.totalLines() - 1);
    String what = "logged %s %s: \"%s\"%s.".formatted(noun, when, line.text(), more);
    Affects affects = line.kind() == KernelLine.Kind.Gpu ? Affects.GPU_MEMORY : Affects.ANY_MEMORY;
    String remedy = reason.remedy() + " " + advice;
    return new HostIssue(reason, Subject.node(node), what).withRemedy(remedy).affecting(affects);
  }

  private static String age(KernelLine line) {
    return line.secondsAgo() == null
        ? "at some time"
        : Times.format(Duration.ofMinutes(Math.ceilDiv(line.secondsAgo(), 60))) + " ago or less";
  }
}
