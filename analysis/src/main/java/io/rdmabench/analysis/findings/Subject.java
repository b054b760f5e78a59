package io.rdmabench.analysis.findings;

import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.report.Finding.Direction;
import io.rdmabench.crds.run.Endpoint;
import org.jspecify.annotations.Nullable;

/** What a finding is about, as far as is known. */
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

  public static Subject port(String node, Port port) {
    return new Subject(node, port.device(), port.port(), null, null, null, null, null);
  }

  public static Subject port(Endpoint end) {
    return new Subject(end.node(), end.device(), end.port(), end.rail(), null, null, null, null);
  }

  public static Subject pair(Endpoint client, Endpoint server) {
    return new Subject(
        client.node(),
        client.device(),
        client.port(),
        client.rail(),
        client.equals(server) ? null : server.node(),
        null,
        null,
        null);
  }

  public static Subject group(String group) {
    return new Subject(null, null, null, null, null, group, null, null);
  }

  public Subject onRail(String rail) {
    return new Subject(node, device, port, rail, peer, group, direction, test);
  }

  public Subject going(@Nullable Direction direction) {
    return new Subject(node, device, port, rail, peer, group, direction, test);
  }

  public Subject inTest(String test) {
    return new Subject(node, device, port, rail, peer, group, direction, test);
  }
}
