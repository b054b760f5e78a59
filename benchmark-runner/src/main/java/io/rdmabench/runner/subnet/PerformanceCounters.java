package io.rdmabench.runner.subnet;

import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.ffm.umad.Get;
import io.rdmabench.runner.ffm.umad.Get.Attribute;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Asks a node for the error and wait counters of its ports, and names them as sysfs does. */
final class PerformanceCounters {
  private static final int HAS_TRANSMIT_WAIT = 1 << 12;

  /** CapabilityMask2 starts at bit 5 of its word. */
  private static final int HAS_EXTENDED_ERRORS = 1 << 1 << 5;

  private static final Field TRANSMIT_WAIT = new Field("port_xmit_wait", 320, 32, 1344);
  private static final List<Field> FIELDS =
      List.of(
          new Field("symbol_error", 32, 16, 576),
          new Field("link_error_recovery", 48, 8, 640),
          new Field("link_downed", 56, 8, 704),
          new Field("port_rcv_errors", 64, 16, 768),
          new Field("port_rcv_remote_physical_errors", 80, 16, 832),
          new Field("port_xmit_discards", 112, 16, 960),
          new Field("local_link_integrity_errors", 152, 4, 1152),
          new Field("excessive_buffer_overrun_errors", 156, 4, 1216),
          TRANSMIT_WAIT);

  /** Where a counter is in PortCounters, and where its 64 bits are in PortCountersExtended. */
  private record Field(String name, int offsetBits, int widthBits, int extendedOffsetBits) {}

  private PerformanceCounters() {}

  /** Queues the queries. The handler gets each port that was read. */
  static void ask(
      Queries queries, int lid, List<Integer> ports, BiConsumer<Integer, Counters> onReading) {
    queries.ask(
        Get.ofLid(Attribute.CLASS_PORT_INFO, 0, lid),
        capabilities -> {
          boolean hasWait = (capabilities.getChar(2) & HAS_TRANSMIT_WAIT) != 0;
          boolean isExtended = (capabilities.getInt(4) & HAS_EXTENDED_ERRORS) != 0;
          for (int port : ports) {
            queries.ask(
                Get.ofLid(
                    isExtended ? Attribute.PORT_COUNTERS_EXTENDED : Attribute.PORT_COUNTERS,
                    port,
                    lid),
                data -> onReading.accept(port, decode(data, isExtended, hasWait)));
          }
        });
  }

  private static Counters decode(ByteBuffer data, boolean isExtended, boolean hasWait) {
    var events = new TreeMap<String, Long>();
    var unknown = new TreeMap<String, Counters.UnknownCause>();
    for (Field field : FIELDS) {
      if (!hasWait && field.equals(TRANSMIT_WAIT)) {
        continue;
      }
      int offsetBits = isExtended ? field.extendedOffsetBits() : field.offsetBits();
      int spareBits = isExtended ? 0 : Long.SIZE - field.widthBits();
      long count = data.getLong(offsetBits / Byte.SIZE) << (offsetBits % Byte.SIZE) >>> spareBits;
      // A counter stops at its highest value, which is then only a lower bound.
      if (count < 0 || count == -1L >>> spareBits) {
        unknown.put(field.name(), Counters.UnknownCause.Saturated);
      }
      if (count >= 0) {
        events.put(field.name(), count);
      }
    }
    return new Counters(null, null, events, unknown);
  }
}
