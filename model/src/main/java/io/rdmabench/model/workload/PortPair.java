package io.rdmabench.model.workload;

import java.util.List;
import java.util.Set;

/** Two ports to be measured, in one direction. */
public record PortPair(PortId client, PortId server) {
  public List<String> nodes() {
    return List.of(client.node(), server.node());
  }

  public PortPair reversed() {
    return new PortPair(/* client= */ server, /* server= */ client);
  }

  public boolean touches(Set<String> nodes) {
    return nodes.contains(client.node()) || nodes.contains(server.node());
  }
}
