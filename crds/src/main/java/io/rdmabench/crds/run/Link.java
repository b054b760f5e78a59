package io.rdmabench.crds.run;

import java.util.Set;

/** Two ports to be measured, in one direction. */
public record Link(PortId client, PortId server) {
  public boolean touches(Set<String> nodes) {
    return nodes.contains(client.node()) || nodes.contains(server.node());
  }
}
