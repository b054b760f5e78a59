package io.rdmabench.model.finding;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Direction;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of the cluster that a finding is about. Whatever is unknown or irrelevant is null. */
public record Subject(
    @Nullable String node,
    @Nullable String device,
    @Nullable Integer port,
    @Nullable String rail,
    @Nullable String peer,
    @Nullable String group,
    @Nullable Direction direction,
    @Nullable String test) {
  public static final Subject RUN = new Subject(null, null, null, null, null, null, null, null);

  public static Subject node(String node) {
    return new Subject(node, null, null, null, null, null, null, null);
  }

  public static Subject of(Finding finding) {
    return new Subject(
        finding.node(),
        finding.device(),
        finding.port(),
        finding.rail(),
        finding.peer(),
        finding.group(),
        finding.direction(),
        finding.test());
  }

  public static Subject card(String node, String device) {
    return new Subject(node, device, null, null, null, null, null, null);
  }

  public static Subject port(String node, Port port) {
    return new Subject(node, port.device(), port.port(), null, null, null, null, null);
  }

  public static Subject port(Endpoint end) {
    return new Subject(end.node(), end.device(), end.port(), end.rail(), null, null, null, null);
  }

  public static Subject pair(Endpoint client, Endpoint server) {
    String peer = client.equals(server) ? null : server.node();
    return new Subject(
        client.node(), client.device(), client.port(), client.rail(), peer, null, null, null);
  }

  public static Subject group(String group) {
    return new Subject(null, null, null, null, null, group, null, null);
  }

  public Subject onRail(String rail) {
    return new Subject(node, device, port, rail, peer, group, direction, test);
  }

  public Subject inDirection(@Nullable Direction direction) {
    return new Subject(node, device, port, rail, peer, group, direction, test);
  }

  public Subject inTest(String test) {
    return new Subject(node, device, port, rail, peer, group, direction, test);
  }

  /** Whether a finding blames one part. A slow pair names neither of its ends. */
  public static boolean isCulprit(Finding finding) {
    return finding.severity() == Finding.Severity.Failure
        && finding.peer() == null
        && Stream.of(finding.node(), finding.group(), finding.rail()).anyMatch(Objects::nonNull);
  }

  /** The names of the parts that these findings blame. */
  public static List<String> suspectsIn(List<Finding> findings) {
    return findings.stream()
        .filter(
            finding ->
                isCulprit(finding)
                    || (finding.severity() == Finding.Severity.Failure
                        && finding.switchName() != null))
        .map(Subject::labelOf)
        .distinct()
        .toList();
  }

  /**
   * Whether a finding involves a node. One that names none involves its topology group, or else
   * all.
   */
  public static boolean involves(Finding finding, String node, Map<String, String> groupOfNode) {
    return finding.node() != null
        ? node.equals(finding.node()) || node.equals(finding.peer())
        : finding.group() == null
            || finding.switchName() != null
            || finding.group().equals(groupOfNode.get(node));
  }

  /** A short name, such as {@code gpu-17/mlx5_3}. Empty for the run as a whole. */
  public String label() {
    if (node == null) {
      return Stream.of(group, rail, test).filter(Objects::nonNull).findFirst().orElse("");
    }
    String portLabel =
        device == null || device.isEmpty() ? "" : "/" + Port.label(device, port == null ? 1 : port);
    return node + portLabel + (peer == null ? "" : " ↔ " + peer);
  }

  /** The same for a finding, which may be about a switch or a cable between two. */
  public static String labelOf(Finding finding) {
    String switchName = finding.switchName();
    if (switchName == null || (finding.node() != null && finding.peer() == null)) {
      return of(finding).label();
    }
    return finding.switchPort() == null
        ? switchName
        : "%s[%s]".formatted(switchName, finding.switchPort());
  }
}
