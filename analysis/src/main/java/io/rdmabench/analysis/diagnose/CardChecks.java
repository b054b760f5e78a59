package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import java.util.List;
import java.util.Set;

/** The checks of one card: its driver, its PCIe path and its NUMA node. */
record CardChecks(HostPort at, List<HostIssue> issues) {
  private static final Set<String> ON_LOAD_DRIVERS =
      Set.of("hfi1", "qib", "ib_qib", "ipath", "ib_ipath");

  /** Runs in benchmarks and inspections. */
  void run(boolean usesGpus) {
    onLoadCard();
    Pci pci = at.card().pci();
    if (pci != null) {
      new PcieChecks(at, pci, issues).run(usesGpus);
    }
    Platform platform = at.host().platform();
    if (pci != null && platform != null) {
      numaNodeNotUsable(pci, platform);
      farInterrupts(pci, platform);
    }
  }

  void cannotBeOpened() {
    Card.Obstacle obstacle = at.card().obstacle();
    if (obstacle == null) {
      return;
    }
    String detail = obstacle.detail();
    switch (obstacle.kind()) {
      case Unsupported ->
          report(
              Reason.DeviceUnsupported,
              "is of the kind %s, which rdmabench does not support, and is not tested."
                  .formatted(detail));
      case ProviderAbi ->
          report(Reason.ProviderMismatch, "is not listed by libibverbs: %s.".formatted(detail));
      case Module -> {} // HostChecks reports a missing module, once for the node.
      case DeviceFile ->
          report(
              Reason.DeviceFileMissing,
              "has no device file %s, so no program can open it.".formatted(detail));
      case Provider ->
          report(
              Reason.ProviderMissing,
              "is not listed by libibverbs, which lacks a user-space provider for it, %s."
                  .formatted(detail));
      case Library -> {
        Subject node = Subject.node(at.host().node());
        String what = "has RDMA devices, and no program there can use them.";
        issues.add(new HostIssue(Reason.ProviderMissing, node, what).withRemedy(detail));
      }
      case Refusal ->
          issues.add(
              at.onCard(Reason.DeviceUnreadable, "cannot be opened, and is not tested.")
                  .withRemedy(detail));
    }
  }

  private void onLoadCard() {
    String driver =
        requireNonNullElse(at.card().driver(), at.port().device().replaceFirst("_?[0-9]+$", ""));
    if (ON_LOAD_DRIVERS.contains(driver)) {
      report(
          Reason.OnLoadCard,
          "is an on-load card (%s): the CPU does its verbs, which are therefore slower than its link and than its native PSM."
              .formatted(driver));
    }
  }

  private void numaNodeNotUsable(Pci pci, Platform platform) {
    List<Integer> usable = requireNonNullElse(platform.usableNumaNodes(), List.of());
    Integer own = pci.numaNode();
    if (own != null
        && platform.numaNodes().contains(own)
        && !usable.isEmpty()
        && !usable.contains(own)) {
      issues.add(farFromCard(at, own, "this process may use only node " + Words.list(usable)));
    }
  }

  static HostIssue farFromCard(HostPort at, int cardNumaNode, String where) {
    return at.onCard(
        Reason.FarFromCard,
        "is on NUMA node %d, and %s. Buffers and threads there cross the link between the sockets, which costs bandwidth and latency."
            .formatted(cardNumaNode, where));
  }

  /** Drivers spread interrupts over all CPUs, so only less than half an even share is reported. */
  private void farInterrupts(Pci pci, Platform platform) {
    int numaNodes = platform.numaNodes().size();
    Pci.Interrupts interrupts = pci.interrupts();
    if (interrupts != null
        && numaNodes > 1
        && 2 * numaNodes * interrupts.local() < interrupts.count()) {
      report(
          Reason.InterruptsFar,
          "is on NUMA node %d, and only %d of its %d interrupts may go there. That slows completion events and storage, though not polling."
              .formatted(pci.numaNode(), interrupts.local(), interrupts.count()));
    }
  }

  private void report(Reason reason, String what) {
    issues.add(at.onCard(reason, what));
  }
}
