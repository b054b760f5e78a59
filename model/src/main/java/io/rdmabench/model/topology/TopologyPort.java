package io.rdmabench.model.topology;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import org.jspecify.annotations.Nullable;

/**
 * One port of a {@link TopologyNode}. What could not be read is absent.
 *
 * @param name on InfiniBand its number
 * @param peer the ID of the node at the other end of its cable
 * @param guid the port GUID of an adapter or a router
 * @param lid the LID of an adapter or a router; 0 if unknown
 * @param link the width and speed at which it trained
 * @param enabled the widest and fastest that it is set to accept
 * @param state absent if it is Active
 * @param physicalState such as Polling or Disabled; absent if it is LinkUp
 * @param counters their totals at the first reading, without the zeros
 * @param rise how far they rose until the second reading
 */
public record TopologyPort(
    String name,
    @Nullable String peer,
    @Nullable String peerPort,
    @Nullable String guid,
    @JsonInclude(NON_DEFAULT) int lid,
    @Nullable LinkRate link,
    @Nullable LinkRate enabled,
    Port.@Nullable State state,
    @Nullable String physicalState,
    @Nullable Counters counters,
    @Nullable Counters rise) {

  /** An active port of which nothing more is known. */
  public static TopologyPort to(
      String name, String peer, String peerPort, @Nullable LinkRate link) {
    return new TopologyPort(name, peer, peerPort, null, 0, link, null, null, null, null, null);
  }

  public TopologyPort withAddress(@Nullable String itsGuid, int itsLid) {
    return new TopologyPort(
        name, peer, peerPort, itsGuid, itsLid, link, enabled, state, physicalState, counters, rise);
  }

  public TopologyPort withCounters(@Nullable Counters totals, @Nullable Counters risen) {
    return new TopologyPort(
        name, peer, peerPort, guid, lid, link, enabled, state, physicalState, totals, risen);
  }
}
