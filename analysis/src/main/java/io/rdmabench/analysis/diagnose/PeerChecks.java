package io.rdmabench.analysis.diagnose;

import static java.util.Collections.frequency;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.rdmabench.analysis.fabric.Typical;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.workload.Endpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The checks that compare cards of one board, or ports of one rail, with each other. */
record PeerChecks(List<HostIssue> issues) {
  void runOnCards(List<HostPort> cards) {
    var byBoard = new TreeMap<String, List<HostPort>>();
    for (HostPort at : cards) {
      if (at.card().boardId() != null && at.card().firmware() != null) {
        byBoard.computeIfAbsent(at.card().boardId(), _ -> new ArrayList<>()).add(at);
      }
    }
    byBoard.forEach(this::firmware);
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

  /** Reports each port unless its setting is the most common. In a tie, it reports both sides. */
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
    for (var own : bySetting.entrySet()) {
      var others = bySetting.entrySet().stream().filter(not(own::equals));
      var usual = others.max(comparingInt(other -> other.getValue().size())).orElse(null);
      if (usual != null && usual.getValue().size() >= own.getValue().size()) {
        String what =
            "has %s, where %s has %s. An end that is not held back loses packets under load."
                .formatted(own.getKey(), usual.getValue().getFirst().cardLabel(), usual.getKey());
        for (HostPort at : own.getValue()) {
          issues.add(at.onPort(Reason.FlowControlDiffers, what).withRemedy(remedy));
        }
      }
    }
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
