package io.rdmabench.analysis.rounds;

import java.util.List;
import java.util.stream.Stream;

/** Nodes that are measured together: one client, or in an incast several, and their server. */
record NodePairing(List<String> clients, String server) {
  static NodePairing of(String client, String server) {
    return new NodePairing(List.of(client), server);
  }

  NodePairing reversed() {
    return of(server, clients.getFirst());
  }

  List<String> nodes() {
    return Stream.concat(clients.stream(), Stream.of(server)).toList();
  }
}
