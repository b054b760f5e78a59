package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a node's kernel log says: one clue for each kind of line, which quotes the latest. */
final class KernelLogChecks {
  private KernelLogChecks() {}

  static Stream<HostIssue> beforeRun(Host host) {
    return of(
        Reason.PastKernelError,
        host.node(),
        requireNonNullElse(host.kernelLog(), List.of()),
        KernelLogChecks::age);
  }

  static Stream<HostIssue> duringRun(String node, Collection<KernelLine> lines) {
    return of(Reason.KernelError, node, lines, _ -> "during the run");
  }

  private static Stream<HostIssue> of(
      Reason reason, String node, Collection<KernelLine> lines, Function<KernelLine, String> when) {
    return lines.stream()
        .collect(
            toMap(
                KernelLine::kind,
                line -> line,
                (earlier, later) -> later.replacing(earlier),
                TreeMap::new))
        .values()
        .stream()
        .map(
            last ->
                new HostIssue(
                        reason,
                        Subject.node(node),
                        node,
                        "logged %s %s: \"%s\"%s."
                            .formatted(
                                noun(last.kind()),
                                when.apply(last),
                                last.text(),
                                last.totalLines() == 1
                                    ? ""
                                    : ", and %d more".formatted(last.totalLines() - 1)),
                        "Read dmesg there. " + remedy(last.kind()))
                    .harming(
                        last.kind() == KernelLine.Kind.Gpu
                            ? HostIssue.Harms.GPU_MEMORY
                            : HostIssue.Harms.ANY_MEMORY));
  }

  private static String age(KernelLine line) {
    return line.secondsAgo() == null
        ? "at some time"
        : Times.format(Duration.ofMinutes(Math.ceilDiv(line.secondsAgo(), 60))) + " ago or less";
  }

  private static String noun(KernelLine.Kind kind) {
    return switch (kind) {
      case Rdma -> "an RDMA driver's error";
      case Pcie -> "a PCIe error";
      case Iommu -> "an IOMMU fault";
      case Gpu -> "a GPU's error";
    };
  }

  private static String remedy(KernelLine.Kind kind) {
    return switch (kind) {
      case Rdma -> "Such errors come from the card's firmware, its cooling or its transceiver.";
      case Pcie -> "Reseat the device that it names, and any riser.";
      case Iommu ->
          "A device reached for memory that was not mapped: check its driver, and with GPU memory,"
              + " the IOMMU's mode.";
      case Gpu -> "Look the error up in the GPU maker's list, and check that GPU.";
    };
  }
}
