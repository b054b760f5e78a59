package io.rdmabench.report;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A made-up fabric, and findings about it. A node's ID is its name. */
public final class SampleFabric {
  public static final LinkRate NDR = new LinkRate(4, PortLink.Speed.NDR);

  private final Map<String, TopologyNode> nodes = new LinkedHashMap<>();
  private final List<Finding> findings = new ArrayList<>();

  /** Four nodes on two leaves, whose ports 3 and 4 go to two spines. */
  public static SampleFabric small() {
    return new SampleFabric().addPod("", 2, 2, 2, 0);
  }

  /** 31 leaves with 16 nodes each, whose ports 17 to 25 go to 9 spines. */
  public static SampleFabric medium() {
    return new SampleFabric().addPod("", 31, 16, 9, 0);
  }

  /** 1,024 nodes on 8 rails, of which each is a subnet of 32 leaves and 16 spines. */
  public static SampleFabric railsApart() {
    var fabric = new SampleFabric();
    for (int rail = 0; rail < 8; rail++) {
      fabric.addPod("r" + rail + "-", 32, 32, 16, rail);
    }
    return fabric;
  }

  /** The same rails in one subnet. The ports 33 to 48 of each spine go to 16 cores. */
  public static SampleFabric threeTiers() {
    SampleFabric fabric = railsApart();
    for (int rail = 0; rail < 8; rail++) {
      for (int spine = 1; spine <= 16; spine++) {
        for (int core = 1; core <= 16; core++) {
          fabric.cable(
              "r%d-spine%d".formatted(rail, spine),
              "" + (32 + core),
              "core" + core,
              "" + (16 * rail + spine),
              NDR);
        }
      }
    }
    return fabric;
  }

  /** Leaves that LLDP named, and the routers that answered probes. */
  public static SampleFabric ethernet(int leaves, int hostsPerLeaf, int spines) {
    var fabric = new SampleFabric();
    for (int leaf = 1; leaf <= leaves; leaf++) {
      for (int port = 1; port <= hostsPerLeaf; port++) {
        fabric.host(
            "gpu-" + ((leaf - 1) * hostsPerLeaf + port),
            "mlx5_0",
            "leaf" + leaf,
            "swp" + port,
            null);
      }
      for (int spine = 1; spine <= spines; spine++) {
        String address = "10.%d.%d.1".formatted(leaf, spine);
        fabric.cable("leaf" + leaf, address, address, "", null);
      }
    }
    return fabric;
  }

  /** Each leaf has its hosts on its first ports, and then one cable to each spine. */
  public SampleFabric addPod(String prefix, int leaves, int hostsPerLeaf, int spines, int rail) {
    for (int leaf = 1; leaf <= leaves; leaf++) {
      String name = prefix + "leaf" + leaf;
      for (int port = 1; port <= hostsPerLeaf; port++) {
        int node = (leaf - 1) * hostsPerLeaf + port;
        host("gpu-" + node, "mlx5_" + rail, name, "" + port, NDR);
      }
      for (int spine = 1; spine <= spines; spine++) {
        cable(name, "" + (hostsPerLeaf + spine), prefix + "spine" + spine, "" + leaf, NDR);
      }
    }
    return this;
  }

  public SampleFabric host(
      String node, String device, String leaf, String port, @Nullable LinkRate link) {
    String id = node + "/" + device;
    nodes.put(id, TopologyNode.of(id, Kind.Adapter, "", new ArrayList<>()).inHost(node, device));
    return cable(id, "1", leaf, port, link);
  }

  /** An end that is not yet known becomes a switch. */
  public SampleFabric cable(
      String one, String port, String other, String otherPort, @Nullable LinkRate link) {
    portsOf(one).add(TopologyPort.to(port, other, otherPort, link));
    portsOf(other).add(TopologyPort.to(otherPort, one, port, link));
    return this;
  }

  public SampleFabric unplug(String node, String port) {
    TopologyPort end = nodes.get(node).port(port).orElseThrow();
    portsOf(node).remove(end);
    portsOf(end.peer()).removeIf(far -> far.name().equals(end.peerPort()));
    return this;
  }

  /** Adds a finding about a switch, one of its ports, or its cable to another. */
  public SampleFabric atSwitch(
      Reason reason, String name, @Nullable String port, Finding.@Nullable Hardware farEnd) {
    return with(reason.about(Subject.RUN, "Something is wrong there.").at(name, port, farEnd));
  }

  /** Adds a finding about the port of a host, with all that a ticket needs. */
  public SampleFabric atHost(Reason reason, String node, String device) {
    TopologyPort port = portsOf(node + "/" + device).getFirst();
    var parts =
        new Finding.Hardware(
            "MT4129", "MT2312X01234", "Slot 4", "0000:1a:00.0", "MT2245FT0567", null, null);
    return with(
        reason
            .about(Subject.card(node, device), "%s/%s has a fault.".formatted(node, device))
            .at(port.peer(), port.peerPort(), parts));
  }

  public SampleFabric with(Finding finding) {
    findings.add(finding);
    return this;
  }

  /** With no tests and no hosts. */
  public Report alone() {
    boolean fails = findings.stream().anyMatch(each -> each.severity() == Finding.Severity.Failure);
    return new Report(
        RdmaBenchmark.API_VERSION,
        Report.KIND,
        null,
        false,
        null,
        fails ? Phase.Failed : Phase.Passed,
        "The cabling was checked.",
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.copyOf(nodes.values()),
        findings);
  }

  /** Adds this fabric and its findings to a run. */
  public Report under(Report run) {
    return SampleReports.edited(run, json -> findings.forEach(json.withArray("findings")::addPOJO))
        .withTopology(new Topology(List.copyOf(nodes.values())));
  }

  /** Gives every switch, port, host and label a name that starts with this text. */
  public static SampleFabric named(String text) {
    var parts = new Finding.Hardware(text, text, text, text, text, null, null);
    return new SampleFabric()
        .host(text + "a", "mlx5_0", text + "leaf", text + "1", NDR)
        .host(text + "b", "mlx5_0", text + "leaf", text + "2", NDR)
        .cable(text + "leaf", text + "3", text + "spine", text + "1", NDR)
        .atSwitch(
            Reason.SlowPath,
            text + "leaf",
            text + "3",
            Finding.Hardware.ofFarEnd(text + "spine", text + "1"))
        .with(
            Reason.LinkErrors.about(Subject.card(text + "a", "mlx5_0"), "It has errors.")
                .at(text + "leaf", text + "1", parts));
  }

  private List<TopologyPort> portsOf(String id) {
    return nodes
        .computeIfAbsent(id, _ -> TopologyNode.of(id, Kind.Switch, id, new ArrayList<>()))
        .ports();
  }
}
