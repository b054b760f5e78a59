package io.rdmabench.analysis.compare;

import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.HashMap;
import java.util.Map;

/** Numbers the ports of both runs, so that a link fits in an int. */
final class PortNumbers {
  private static final int BITS = 16;
  private static final int MASK = (1 << BITS) - 1;

  private final Map<PortId, Integer> numbers = new HashMap<>();

  int of(Endpoint end) {
    return of(end.id());
  }

  int of(PortId port) {
    int number = numbers.computeIfAbsent(port, _ -> numbers.size());
    if (number > MASK) {
      throw new InvalidInputException(
          "The two runs have more than %d ports, which is the most that can be compared."
              .formatted(MASK + 1));
    }
    return number;
  }

  static int link(int client, int server) {
    return client << BITS | server;
  }

  static int client(int link) {
    return link >>> BITS;
  }

  static int server(int link) {
    return link & MASK;
  }
}
