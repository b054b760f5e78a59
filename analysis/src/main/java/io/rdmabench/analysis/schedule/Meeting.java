package io.rdmabench.analysis.schedule;

import java.util.List;
import java.util.stream.Stream;

/** Nodes that are measured together: one client, or in an incast several, and their server. */
record Meeting(List<String> clients, String server) {
  static Meeting of(String client, String server) {
    return new Meeting(List.of(client), server);
  }

  Meeting reversed() {
    return of(server, clients.getFirst());
  }

  List<String> nodes() {
    return Stream.concat(clients.stream(), Stream.of(server)).toList();
  }
}
