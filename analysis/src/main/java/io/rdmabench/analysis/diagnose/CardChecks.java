package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a card's place, driver and firmware say. */
final class CardChecks {
  private static final Set<String> ON_LOAD = Set.of("hfi1", "qib", "ib_qib", "ipath", "ib_ipath");

  private CardChecks() {}

  static Stream<HostIssue> of(HostPort site, boolean usesGpus) {
    Stream<HostIssue> onBus =
        Optional.ofNullable(site.card().pci()).stream()
            .flatMap(
                pci -> {
                  var links = new PcieChecks(site, pci);
                  return Stream.of(
                          links.bottleneck().stream(),
                          usesGpus ? links.obstaclesToGpus() : Stream.<HostIssue>empty(),
                          outOfReach(site, pci).stream(),
                          farInterrupts(site, pci).stream())
                      .flatMap(Function.identity());
                });
    return Stream.concat(onBus, onLoad(site).stream());
  }

  /** A missing module is the node's, and has a finding of its own. */
  static Optional<HostIssue> obstacle(HostPort site) {
    return Optional.ofNullable(site.card().obstacle())
        .flatMap(
            obstacle ->
                switch (obstacle.kind()) {
                  case Module -> Optional.empty();
                  case DeviceFile ->
                      Optional.of(
                          site.onCard(
                              Reason.DeviceFileMissing,
                              "has no device file %s, so no program can open it."
                                  .formatted(obstacle.detail()),
                              "Check that udev or devtmpfs runs. In a container, pass"
                                  + " /dev/infiniband in, or use a device plugin."));
                  case Provider ->
                      Optional.of(
                          site.onCard(
                              Reason.ProviderMissing,
                              "is not listed by libibverbs, which lacks a user-space provider for it, %s."
                                  .formatted(obstacle.detail()),
                              "Install it (on Debian and Ubuntu: ibverbs-providers), or a newer"
                                  + " rdma-core. For runner pods, see the chart's"
                                  + " runner.hostVerbs."));
                  case Library ->
                      Optional.of(
                          HostIssue.onNode(
                              Reason.ProviderMissing,
                              site.host(),
                              "has RDMA devices, and no program there can use them.",
                              obstacle.detail()));
                  case Refusal ->
                      Optional.of(
                          site.onCard(
                              Reason.DeviceUnreadable,
                              "cannot be opened, and is not tested.",
                              obstacle.detail()));
                });
  }

  /** Against the commonest on the same board, or of several that are as common, the newest. */
  static Stream<HostIssue> firmware(List<HostPort> cards) {
    return cards.stream()
        .filter(site -> site.card().boardId() != null && site.card().firmware() != null)
        .collect(
            groupingBy(
                site -> requireNonNull(site.card().boardId()), TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .flatMap(
            board -> {
              Map.Entry<String, Long> usual =
                  Collections.max(
                      board.getValue().stream()
                          .collect(
                              groupingBy(
                                  site -> requireNonNull(site.card().firmware()), counting()))
                          .entrySet(),
                      Map.Entry.<String, Long>comparingByValue()
                          .thenComparing(Map.Entry.comparingByKey(Words.NATURAL_ORDER)));
              return board.getValue().stream()
                  .filter(site -> !usual.getKey().equals(site.card().firmware()))
                  .map(
                      site ->
                          site.onCard(
                              Reason.FirmwareDiffers,
                              "has firmware %s, where %s of the board %s %s %s. Cards may behave differently from one release to the next."
                                  .formatted(
                                      site.card().firmware(),
                                      Figures.count(usual.getValue(), "other card"),
                                      board.getKey(),
                                      usual.getValue() == 1 ? "has" : "have",
                                      usual.getKey()),
                              "Bring all cards of that board to one release."));
            });
  }

  private static Optional<HostIssue> onLoad(HostPort site) {
    String driver =
        requireNonNullElse(
            site.card().driver(), site.port().device().replaceFirst("_?[0-9]+$", ""));
    return Optional.of(site)
        .filter(_ -> ON_LOAD.contains(driver))
        .map(
            _ ->
                site.onCard(
                    Reason.OnLoadCard,
                    "is an on-load card (%s): the CPU does its verbs, which are therefore slower than its link and than its native PSM."
                        .formatted(driver),
                    "Expect less of verbs and of storage on it. For MPI, use PSM or PSM2."));
  }

  private static Optional<HostIssue> outOfReach(HostPort site, Pci pci) {
    return site.platform()
        .filter(platform -> pci.numaNode() != null && platform.numaNodes().contains(pci.numaNode()))
        .map(Platform::usableNumaNodes)
        .filter(usable -> !usable.isEmpty() && !usable.contains(pci.numaNode()))
        .map(
            usable ->
                farFromCard(
                    site,
                    "this process may use only node "
                        + Words.list(usable.stream().map(String::valueOf).toList()),
                    "Widen the CPU set of the process or pod. The kubelet's topology manager can"
                        + " align it with the card."));
  }

  static HostIssue farFromCard(HostPort site, String where, String remedy) {
    return site.onCard(
        Reason.FarFromCard,
        "is on NUMA node %d, and %s. Buffers and threads there cross the link between the sockets, which costs bandwidth and latency."
            .formatted(requireNonNull(site.card().pci()).numaNode(), where),
        remedy);
  }

  /**
   * Drivers spread their interrupts over all CPUs, the near ones first. Only a card with hardly any
   * near is odd.
   */
  private static Optional<HostIssue> farInterrupts(HostPort site, Pci pci) {
    int nodes = site.platform().map(platform -> platform.numaNodes().size()).orElse(0);
    return Optional.ofNullable(pci.interrupts())
        .filter(interrupts -> nodes > 1 && 2 * nodes * interrupts.local() < interrupts.count())
        .map(
            interrupts ->
                site.onCard(
                    Reason.InterruptsFar,
                    "is on NUMA node %d, and only %d of its %d interrupts may go there. That slows completion events and storage, though not polling."
                        .formatted(pci.numaNode(), interrupts.local(), interrupts.count()),
                    "Point them at that node's CPUs in /proc/irq/*/smp_affinity_list, or let"
                        + " irqbalance do so."));
  }
}
