package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A port's counters: either their values, or their rise between two readings.
 *
 * @param events by the name of each {@link Counter}
 * @param unknown the counters that have no usable value
 * @param interfaceBytes the traffic of the port's own network interface, where that is known to
 *     leave RDMA out
 * @param physicalBytes the traffic of the physical port, of any function and any protocol
 */
public record Counters(
    @Nullable Traffic bytes,
    @Nullable Traffic packets,
    @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) SortedMap<String, Long> events,
    @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        SortedMap<String, UnknownCause> unknown,
    @Nullable Traffic interfaceBytes,
    @Nullable Traffic physicalBytes) {
  /** The counters of the RDMA device alone. */
  public Counters(
      @Nullable Traffic bytes,
      @Nullable Traffic packets,
      SortedMap<String, Long> events,
      SortedMap<String, UnknownCause> unknown) {
    this(bytes, packets, events, unknown, null, null);
  }

  /** The traffic of any program, headers included. */
  public record Traffic(long sent, long received) {
    /** The count of the busier direction. */
    public long larger() {
      return Math.max(sent, received);
    }

    public Traffic plus(Traffic other) {
      return new Traffic(sent + other.sent, received + other.received);
    }

    /** The rise between two readings. Null if either is unknown, or the counter was reset. */
    public static @Nullable Traffic between(@Nullable Traffic before, @Nullable Traffic after) {
      if (before == null || after == null) {
        return null;
      }
      var rise = new Traffic(after.sent - before.sent, after.received - before.received);
      return rise.sent < 0 || rise.received < 0 ? null : rise;
    }
  }

  /** Why a counter has no usable value. */
  public enum UnknownCause {
    Saturated,
    Unreadable,
    Reset,
    /** The driver has no such counter under a name that is known here. */
    Missing
  }

  /** How far the counters rose since an earlier reading. Unchanged ones are left out. */
  public Counters since(Counters before) {
    var rises = new TreeMap<String, Long>();
    var unusable = new TreeMap<>(before.unknown);
    unusable.putAll(unknown);
    events.forEach(
        (name, now) -> {
          Long earlier = before.events.get(name);
          if (earlier != null && now < earlier) {
            unusable.put(name, UnknownCause.Reset);
          } else if (earlier != null && now > earlier) {
            rises.put(name, now - earlier);
          }
        });
    return new Counters(
        Traffic.between(before.bytes, bytes),
        Traffic.between(before.packets, packets),
        rises,
        unusable,
        Traffic.between(before.interfaceBytes, interfaceBytes),
        Traffic.between(before.physicalBytes, physicalBytes));
  }

  /** The events of one kind that are above zero. */
  public SortedMap<String, Long> of(Counter.Kind kind) {
    var chosen = new TreeMap<>(events);
    chosen.entrySet().removeIf(each -> each.getValue() == 0 || !Counter.isOf(kind, each.getKey()));
    return chosen;
  }

  public Counters withoutZeros() {
    var risen = new TreeMap<>(events);
    risen.values().removeIf(count -> count == 0);
    return new Counters(bytes, packets, risen, unknown, interfaceBytes, physicalBytes);
  }
}
