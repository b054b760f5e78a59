package io.rdmabench.analysis.diagnose;

import static java.util.Collections.frequency;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.analysis.diagnose.HostIssue.Affects;
import io.rdmabench.analysis.fabric.Typical;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.workload.Endpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The checks that compare like cards, or ports of one rail, with each other. */
record PeerChecks(List<HostIssue> issues) {
  /** Others, such as those of QLogic, EFA and software devices, never report a version. */
  private static final Set<String> DRIVERS_WITH_FIRMWARE =
      Set.of("mlx4_core", "mlx5_core", "bnxt_en");

  void runOnCards(List<HostPort> cards) {
    var byBoard = new TreeMap<String, List<HostPort>>();
    for (HostPort at : cards) {
      if (at.card().boardId() != null && at.card().firmware() != null && !hasZeroFirmware(at)) {
        byBoard.computeIfAbsent(at.card().boardId(), _ -> new ArrayList<>()).add(at);
      }
    }
    byBoard.forEach(this::firmware);
    for (List<HostPort> alike :
        cards.stream()
            .collect(groupingBy(at -> at.port().kind(), TreeMap::new, toList()))
            .values()) {
      zeroFirmware(alike);
      pcieSetting(
          alike,
          "MaxPayload",
          Pci.Transfers::maxPayloadBytes,
          "Smaller PCIe packets spend more of the link on headers.");
      pcieSetting(
          alike,
          "MaxReadReq",
          Pci.Transfers::maxReadRequestBytes,
          "Smaller requests slow its reads of memory, and so what it sends.");
      moduleOptions(alike);
    }
  }

  void runOnRail(SequencedMap<Endpoint, HostPort> rail) {
    flowControl(rail.values(), PeerChecks::describePause, "ethtool -a");
    flowControl(rail.values(), PeerChecks::describePfc, "dcb pfc show dev");
    mixedRoceVersions(rail.keySet());
  }

  /** The reference is the most common release, or the newest of several that are as common. */
  private void firmware(String board, List<HostPort> cards) {
    List<String> releases = cards.stream().map(at -> requireNonNull(at.card().firmware())).toList();
    String usual = Typical.mostCommon(releases, Words.NATURAL_ORDER.reversed()).orElseThrow();
    int count = frequency(releases, usual);
    String others = Figures.count(count, "other card") + " of the board " + board;
    for (HostPort at : cards) {
      if (!usual.equals(at.card().firmware())) {
        String what =
            "has firmware %s, where %s %s %s. Cards may behave differently from one release to the next."
                .formatted(at.card().firmware(), others, count == 1 ? "has" : "have", usual);
        issues.add(at.onCard(Reason.FirmwareDiffers, what));
      }
    }
  }

  private void zeroFirmware(List<HostPort> alike) {
    boolean othersHaveOne =
        alike.stream().anyMatch(at -> at.card().firmware() != null && !hasZeroFirmware(at));
    for (HostPort at : alike) {
      boolean shouldHaveOne =
          othersHaveOne
              || (DRIVERS_WITH_FIRMWARE.contains(requireNonNullElse(at.card().driver(), ""))
                  && !at.port().isVirtualFunction());
      if (hasZeroFirmware(at) && shouldHaveOne && !at.card().software()) {
        String what =
            "reports the firmware %s, so its driver could not read the version, or the card has not started its firmware."
                .formatted(at.card().firmware());
        issues.add(at.onCard(Reason.FirmwareUnknown, what));
      }
    }
  }

  private static boolean hasZeroFirmware(HostPort at) {
    return at.card().firmware() != null && at.card().firmware().matches("[0.]+");
  }

  /** A slot behind another bridge may differ by design, which shows as the same on most hosts. */
  private void pcieSetting(
      List<HostPort> alike, String name, Function<Pci.Transfers, Integer> setting, String cost) {
    Function<HostPort, Optional<Integer>> bytesOf =
        at -> Optional.ofNullable(at.card().pci()).map(Pci::transfers).map(setting);
    List<HostPort> known = alike.stream().filter(at -> bytesOf.apply(at).isPresent()).toList();
    Function<List<HostPort>, Integer> usualOf =
        cards ->
            Typical.mostCommon(
                    cards.stream().flatMap(at -> bytesOf.apply(at).stream()).toList(),
                    Comparator.<Integer>reverseOrder())
                .orElse(0);
    int usualOfAll = usualOf.apply(known);
    for (List<HostPort> slot :
        known.stream()
            .collect(groupingBy(at -> at.port().physicalFunction(), TreeMap::new, toList()))
            .values()) {
      int usual =
          slot.stream().map(at -> at.host().node()).distinct().count() > 1
              ? usualOf.apply(slot)
              : usualOfAll;
      for (HostPort at : slot) {
        int bytes = bytesOf.apply(at).orElseThrow();
        if (bytes != usual && bytes != usualOfAll) {
          String what =
              "has a PCIe %s of %d bytes, where like cards have %d.%s"
                  .formatted(name, bytes, usual, bytes < usual ? " " + cost : "");
          issues.add(
              at.onCard(Reason.PcieSettingsDiffer, what)
                  .affecting(bytes < usual ? Affects.ANY_MEMORY : Affects.NO_TEST));
        }
      }
    }
  }

  /** An option that only some hosts have comes from another release of the driver. */
  private void moduleOptions(List<HostPort> alike) {
    var nodesByValueByOption = new TreeMap<String, Map<String, Set<String>>>();
    for (HostPort at : alike) {
      Platform platform = at.host().platform();
      for (String module : Platform.modulesOf(at.card().driver())) {
        Map<String, String> options =
            platform == null
                ? Map.of()
                : platform.moduleOptions().subMap(module + ".", module + "/");
        options.forEach(
            (option, value) ->
                nodesByValueByOption
                    .computeIfAbsent(option, _ -> new TreeMap<>())
                    .computeIfAbsent(value, _ -> new LinkedHashSet<>())
                    .add(at.host().node()));
      }
    }
    nodesByValueByOption.forEach(
        (option, nodesByValue) ->
            forEachUnusual(
                nodesByValue,
                (node, own, usual) -> {
                  String what =
                      "has the module option %s=%s, where %s has %s."
                          .formatted(
                              option, own, usual.getValue().iterator().next(), usual.getKey());
                  issues.add(new HostIssue(Reason.ModuleOptionsDiffer, Subject.node(node), what));
                }));
  }

  /** Takes one of those that have an unusual setting, and those that have the usual one. */
  private interface Unusual<T> {
    void report(T holder, String setting, Map.Entry<String, ? extends Collection<T>> usual);
  }

  /** Reports each holder unless its setting is the most common. In a tie, it reports both sides. */
  private static <T> void forEachUnusual(
      Map<String, ? extends Collection<T>> bySetting, Unusual<T> unusual) {
    for (var own : bySetting.entrySet()) {
      bySetting.entrySet().stream()
          .filter(other -> !other.getKey().equals(own.getKey()))
          .max(comparingInt(other -> other.getValue().size()))
          .filter(usual -> usual.getValue().size() >= own.getValue().size())
          .ifPresent(
              usual ->
                  own.getValue().forEach(holder -> unusual.report(holder, own.getKey(), usual)));
    }
  }

  private void flowControl(
      Collection<HostPort> rail, Function<PortLink, @Nullable String> setting, String command) {
    var bySetting = new TreeMap<String, List<HostPort>>();
    for (HostPort at : rail) {
      String value = at.port().link() == null ? null : setting.apply(at.port().link());
      if (value != null) {
        bySetting.computeIfAbsent(value, _ -> new ArrayList<>()).add(at);
      }
    }
    String remedy =
        "Give both ends and the switches between them the same setting; %s INTERFACE shows it."
            .formatted(command);
    forEachUnusual(
        bySetting,
        (at, own, usual) -> {
          String what =
              "has %s, where %s has %s. An end that is not held back loses packets under load."
                  .formatted(own, usual.getValue().iterator().next().cardLabel(), usual.getKey());
          issues.add(at.onPort(Reason.FlowControlDiffers, what).withRemedy(remedy));
        });
  }

  /** A rail's gidIndex may select RoCE v1 on one node and v2 on the next. */
  private void mixedRoceVersions(Set<Endpoint> rail) {
    Endpoint version2 =
        rail.stream()
            .filter(end -> end.gid() != null && end.gid().type() == Gid.Type.RoceV2)
            .findFirst()
            .orElse(null);
    for (Endpoint end : rail) {
      if (version2 != null && end.gid() != null && end.gid().type() == Gid.Type.RoceV1) {
        String what =
            "sends RoCE v1 from GID slot %d, and %s sends v2. The two cannot reach each other."
                .formatted(end.gid().index(), version2.label());
        String remedy = "Leave gidIndex out, and the right slot is found on each node.";
        issues.add(HostIssue.onPort(Reason.RoceV1, end, what, remedy));
      }
    }
  }

  private static @Nullable String describePause(PortLink link) {
    PortLink.Pause pause = link.pause();
    return pause == null
        ? null
        : "global pause %s for receiving and %s for sending"
            .formatted(pause.receive() ? "on" : "off", pause.transmit() ? "on" : "off");
  }

  private static @Nullable String describePfc(PortLink link) {
    List<Integer> on = link.pfcPriorities();
    return on == null ? null : on.isEmpty() ? "PFC off" : "PFC on priority " + Words.list(on);
  }
}
