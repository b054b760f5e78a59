package io.rdmabench.analysis.diagnose;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fits each finding's remedy to the machines that it is about. A remedy is written once for all
 * machines: a sentence that suits only some starts with a {@link Trait}'s words, and is dropped
 * where it cannot apply.
 */
public final class Remedies {
  private enum Trait {
    INFINIBAND("On InfiniBand"),
    ETHERNET("On Ethernet"),
    ROCE("On RoCE"),
    IWARP("On iWARP"),
    VIRTUAL_FUNCTION("On a virtual function"),
    POD("In a pod"),
    NO_POD("Outside a pod"),
    GUEST("In a virtual machine"),
    BARE_METAL("On bare metal");

    @SuppressWarnings("ImmutableEnumChecker") // A pattern does not change.
    final Pattern sentence;

    Trait(String leadIn) {
      sentence = Pattern.compile("(?:^|(?<=[.:] ))" + leadIn + ", .*?\\.(?: |$)");
    }
  }

  private static final Pattern HARDWARE =
      Pattern.compile(
          "\\bcables?\\b|[Rr]eseat|BIOS|switch port|uplinks|Move the card|subnet manager");
  private static final String HOST_OWNER = "whoever runs its host";

  /** The parts of a finding's subject that choose its machines. */
  private record Scope(
      @Nullable String node,
      @Nullable String peer,
      @Nullable String device,
      @Nullable String rail) {}

  private final Fabric fabric;
  private final Map<String, Host> hosts;
  private final Map<Scope, List<HostPort>> portsByScope = new HashMap<>();

  private Remedies(Fabric fabric) {
    this.fabric = fabric;
    hosts = fabric.hostsByNode();
  }

  /** A second call changes nothing. */
  public static List<Finding> fit(List<Finding> findings, Fabric fabric) {
    return findings.stream().map(new Remedies(fabric)::fit).toList();
  }

  private Finding fit(Finding finding) {
    var scope = new Scope(finding.node(), finding.peer(), finding.device(), finding.rail());
    List<HostPort> ports = portsByScope.computeIfAbsent(scope, this::portsIn);
    String remedy = finding.remedy();
    for (Trait trait : Trait.values()) {
      Matcher sentences = trait.sentence.matcher(remedy);
      if (!ports.isEmpty()
          && sentences.find()
          && ports.stream().noneMatch(at -> mayHave(trait, at))) {
        remedy = sentences.replaceAll("").strip();
      }
    }
    if (HARDWARE.matcher(remedy).find()
        && !remedy.contains(HOST_OWNER)
        && !ports.isEmpty()
        && ports.stream().allMatch(at -> at.host().isVirtualMachine() && !at.card().software())) {
      remedy += " A guest cannot reach the hardware, so send this finding to " + HOST_OWNER + ".";
    }
    return remedy.isEmpty() ? finding : finding.withRemedy(remedy);
  }

  /** The device that it names, or else the ports on the rails, or else all of its nodes' ports. */
  private List<HostPort> portsIn(Scope scope) {
    List<Host> machines =
        scope.node() == null
            ? fabric.hosts()
            : Stream.of(scope.node(), scope.peer())
                .flatMap(node -> Stream.ofNullable(hosts.get(node)))
                .toList();
    List<String> rails = scope.rail() == null ? fabric.rails() : List.of(scope.rail());
    var ports = new ArrayList<HostPort>();
    for (Host host : machines) {
      List<Port> own =
          scope.device() != null && host.node().equals(scope.node())
              ? host.filterPorts(port -> port.device().equals(scope.device())).ports()
              : rails.stream()
                  .flatMap(
                      rail -> Stream.ofNullable(fabric.ports().get(new PortId(host.node(), rail))))
                  .map(FabricPort::port)
                  .toList();
      own.forEach(port -> ports.add(new HostPort(host, port)));
    }
    return ports.isEmpty() ? HostPort.allOf(machines) : ports;
  }

  /** What is not known may be so. */
  private static boolean mayHave(Trait trait, HostPort at) {
    Platform platform = at.host().platform();
    Boolean inPod = platform == null ? null : platform.inPod();
    return switch (trait) {
      case INFINIBAND -> at.port().isInfiniBand();
      case ETHERNET -> at.port().linkLayer() == Port.LinkLayer.Ethernet;
      case ROCE -> at.port().usesRoce();
      case IWARP -> at.card().iwarp();
      // A guest cannot tell a virtual function from a card.
      case VIRTUAL_FUNCTION -> at.port().isVirtualFunction() || at.host().isVirtualMachine();
      case POD -> inPod == null || inPod;
      case NO_POD -> inPod == null || !inPod;
      case GUEST -> platform == null || at.host().isVirtualMachine();
      case BARE_METAL -> !at.host().isVirtualMachine();
    };
  }
}
