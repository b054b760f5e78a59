package io.rdmabench.runner.host.ethernet;

import io.rdmabench.model.host.PortCable;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The LLDP agents that one interface has heard, and which of them is its switch. */
final class HeardAgents {
  private static final int MAX_AGENTS = 64;

  private final Map<List<String>, Heard> byId = new HashMap<>();

  private record Heard(Advertisement advertisement, Instant expiry) {}

  /**
   * An agent that has expired gives way only to another. So a port keeps the name of its switch
   * when its link dies, which is when the name is needed.
   */
  void add(Advertisement heard, Instant now) {
    List<String> id = List.of(heard.neighbour().chassisId(), heard.portId());
    byId.remove(id);
    if (heard.timeToLive().isZero()) {
      return;
    }
    byId.values().removeIf(other -> other.expiry().isBefore(now));
    if (byId.size() < MAX_AGENTS) {
      byId.put(id, new Heard(heard, now.plus(heard.timeToLive())));
    }
  }

  /** The only switch, or else the only agent of all if it does not say what it is. */
  Optional<PortCable.Neighbour> neighbour() {
    List<PortCable.Neighbour> candidates =
        byId.values().stream()
            .map(Heard::advertisement)
            .filter(
                agent ->
                    agent.role() == Advertisement.Role.Switch
                        || (agent.role() == Advertisement.Role.Unstated && byId.size() == 1))
            .map(Advertisement::neighbour)
            .toList();
    return candidates.size() == 1 ? Optional.of(candidates.getFirst()) : Optional.empty();
  }
}
