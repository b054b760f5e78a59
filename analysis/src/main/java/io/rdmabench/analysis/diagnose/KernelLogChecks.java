package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.diagnose.HostIssue.Affects;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.GpuMemory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reports the errors in a node's kernel log: one issue for each kind and place, which quotes the
 * gravest. A line can be a cause only for the devices on whose path it lies.
 */
final class KernelLogChecks {
  /** The IOMMU's lines leave out the domain. */
  private static final Pattern PCI_ADDRESS =
      Pattern.compile("(?<![\\w:])(?:\\p{XDigit}{4,}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]\\b");

  /** NVIDIA's lines leave out the function. */
  private static final Pattern GPU_ADDRESS =
      Pattern.compile("\\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2}\\b");

  /** What lines are about: RDMA devices, a GPU, or neither. */
  private record Place(KernelLine.Kind kind, List<String> devices, Optional<String> gpu) {}

  private final Host host;
  private final Map<Place, KernelLine> gravest = new LinkedHashMap<>();
  private final Map<String, Set<String>> gpusByDevice = new TreeMap<>();

  KernelLogChecks(Host host) {
    this.host = host;
  }

  static List<HostIssue> beforeRun(Host host) {
    var log = new KernelLogChecks(host);
    log.add(requireNonNullElse(host.kernelLog(), List.of()));
    return log.issues(Reason.PastKernelError, KernelLogChecks::age);
  }

  void add(List<KernelLine> lines) {
    lines.forEach(line -> gravest.merge(placeOf(line), line, KernelLine::orGraver));
  }

  /** Notes that a device took part in a test, and the GPU that it used if that is known. */
  void addUse(String device, @Nullable GpuMemory gpu) {
    Set<String> gpus = gpusByDevice.computeIfAbsent(device, _ -> new HashSet<>());
    if (gpu != null) {
      gpuIn(gpu.pciAddress()).ifPresent(gpus::add);
    }
  }

  List<HostIssue> duringRun() {
    return issues(Reason.KernelError, _ -> "during the run");
  }

  private List<HostIssue> issues(Reason reason, Function<KernelLine, String> when) {
    var issues = new ArrayList<HostIssue>();
    gravest.forEach(
        (place, line) -> {
          boolean isGpu = place.kind() == KernelLine.Kind.Gpu;
          List<String> devices = place.gpu().map(this::usersOf).orElse(place.devices());
          for (String device : devices) {
            HostIssue issue =
                issue(reason, Subject.card(host.node(), device), line, when.apply(line));
            Affects memory = isGpu ? Affects.GPU_MEMORY : Affects.ANY_MEMORY;
            // A corrected error loses nothing. A flood of them shows in the AER counters.
            issues.add(issue.affecting(line.gravity() == 0 ? Affects.NO_TEST : memory));
          }
          if (devices.isEmpty()) {
            // A measurement that fails does not say which GPU it used.
            boolean mayBeOurs =
                isGpu && (place.gpu().isEmpty() || gpusByDevice.containsValue(Set.of()));
            HostIssue issue = issue(reason, Subject.node(host.node()), line, when.apply(line));
            issues.add(issue.affecting(mayBeOurs ? Affects.GPU_MEMORY : Affects.NO_TEST));
          }
        });
    return issues;
  }

  private List<String> usersOf(String gpu) {
    return gpusByDevice.entrySet().stream()
        .filter(used -> used.getValue().contains(gpu))
        .map(Map.Entry::getKey)
        .toList();
  }

  private Place placeOf(KernelLine line) {
    String text = line.text();
    if (line.kind() == KernelLine.Kind.Gpu) {
      return new Place(line.kind(), List.of(), gpuIn(text));
    }
    List<String> named =
        PCI_ADDRESS.matcher(text.replace("0x", "")).results().map(MatchResult::group).toList();
    // A root port reports for any device below it, and names that one last.
    List<String> addresses =
        text.contains(" received") && !named.isEmpty() ? List.of(named.getLast()) : named;
    Set<String> words = Set.copyOf(List.of(text.split("[^\\w.-]+", -1)));
    List<String> devices =
        host.ports().stream()
            .filter(
                port ->
                    namesOf(port).anyMatch(words::contains)
                        || pathOf(port).anyMatch(hop -> addresses.stream().anyMatch(hop::endsWith)))
            .map(Port::device)
            .distinct()
            .toList();
    return new Place(line.kind(), devices, Optional.empty());
  }

  private static Optional<String> gpuIn(String text) {
    return GPU_ADDRESS
        .matcher(text.toLowerCase(Locale.ROOT))
        .results()
        .map(MatchResult::group)
        .findFirst();
  }

  /** Its device and its interfaces. */
  private static Stream<String> namesOf(Port port) {
    return Stream.of(
            Stream.of(port.device()),
            Stream.ofNullable(port.link())
                .flatMap(link -> Stream.ofNullable(link.networkInterface())),
            port.addresses().stream().map(IpAddress::networkInterface),
            port.bond().stream().flatMap(bond -> bond.membersUp().stream()),
            port.bondMembersDown().stream())
        .flatMap(names -> names);
  }

  /** Its function, and all between that and the root port. */
  private static Stream<String> pathOf(Port port) {
    Pci pci = port.card().pci();
    return pci == null
        ? Stream.empty()
        : Stream.concat(Stream.of(pci.address()), pci.path().stream().map(Pci.Hop::address));
  }

  private static HostIssue issue(Reason reason, Subject subject, KernelLine line, String when) {
    String noun =
        switch (line.kind()) {
          case Rdma -> "an RDMA driver's error";
          case Pcie -> "a PCIe error";
          case Iommu -> "an IOMMU fault";
          case Gpu -> "a GPU's error";
          case Storage -> "an error of storage over RDMA";
        };
    String advice =
        switch (line.kind()) {
          case Rdma -> "Such errors come from the card's firmware, its cooling or its transceiver.";
          case Pcie -> "Reseat the device that it names, and any riser.";
          case Iommu ->
              "A device reached for memory that was not mapped: check its driver, and with GPU"
                  + " memory, the IOMMU's mode.";
          case Gpu -> "Look the error up in the GPU maker's list, and check that GPU.";
          case Storage ->
              "Read the log at the other end of that storage connection too, and run a verbs test"
                  + " between the two.";
        };
    String more = line.totalLines() == 1 ? "" : ", and %d more".formatted(line.totalLines() - 1);
    String what = "logged %s %s: \"%s\"%s.".formatted(noun, when, line.text(), more);

    String remedy = reason.remedy() + " " + advice;
    return new HostIssue(reason, subject, what).withRemedy(remedy);
  }

  private static String age(KernelLine line) {
    return line.secondsAgo() == null
        ? "at some time"
        : Times.format(Duration.ofMinutes(Math.ceilDiv(line.secondsAgo(), 60))) + " ago or less";
  }
}
