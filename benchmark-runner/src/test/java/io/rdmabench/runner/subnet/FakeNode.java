package io.rdmabench.runner.subnet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.ffm.umad.Get;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A Mellanox node with 4X NDR ports, which answers in the layouts of libibmad's fields.c. */
final class FakeNode {
  static final int ADAPTER = 1;
  static final int SWITCH = 2;
  static final int ROUTER = 3;

  final int type;
  final Map<Integer, FakePort> ports = new HashMap<>();
  final Map<Integer, Integer> portByLid = new HashMap<>();
  String description;
  long guid;
  int vendorId = 0x02c9;

  /** Extended speeds, CapabilityMask2 and a vendor class. */
  int capabilities = 0x10c000;

  int capabilities2 = 0x0430;

  /** The first word of Mellanox's attribute, or null if it ignores that. */
  Integer adaptiveRoutingInfo = 0x0000000e;

  boolean hasExtendedErrors;
  boolean hasTransmitWait = true;
  boolean hidesCounters;
  int answersLeft = Integer.MAX_VALUE;

  final class FakePort {
    final FakeNode node = FakeNode.this;
    final int number;

    /** PortCounters and PortCountersExtended, each made when it is first needed. */
    private final Map<Get.Attribute, ByteBuffer> counters = new HashMap<>();

    FakePort peer;
    int lid;
    int lmc;
    int width = 2;
    int speed = 4;
    int extendedSpeed = 8;
    int extendedSpeed2;
    int enabledWidths = 0x13;
    int enabledExtendedSpeeds = 0xf;
    boolean isFdr10;
    boolean isDisabled;

    FakePort(int number) {
      this.number = number;
    }

    long guid() {
      return guid + (type == SWITCH ? 0 : number);
    }

    ByteBuffer counters(Get.Attribute attribute) {
      return counters.computeIfAbsent(attribute, _ -> empty());
    }

    void setSymbolErrors(int count) {
      counters(Get.Attribute.PORT_COUNTERS).putShort(4, (short) count);
    }

    private ByteBuffer info() {
      boolean isAddressed = type != SWITCH || number == 0;
      int state = peer == null ? 1 : addressed().lid == 0 ? 2 : 4;
      int physicalState = peer != null ? 5 : isDisabled ? 3 : 2;
      return empty()
          .putShort(16, (short) lid)
          .putInt(20, isAddressed ? capabilities : 0)
          .put(29, (byte) enabledWidths)
          .put(31, (byte) width)
          .put(32, (byte) (0x70 | state))
          .put(33, (byte) (physicalState << 4 | 2))
          .put(34, (byte) lmc)
          .put(35, (byte) (speed << 4 | 7))
          .put(56, (byte) (extendedSpeed2 << 5 | extendedSpeed2))
          .putShort(60, (short) (isAddressed ? capabilities2 : 0))
          .put(62, (byte) (extendedSpeed << 4 | 0xf))
          .put(63, (byte) enabledExtendedSpeeds);
    }

    FakePort addressed() {
      return type == SWITCH ? port(0) : this;
    }
  }

  FakeNode(int type, String description, long guid, int portCount) {
    this.type = type;
    this.description = description;
    this.guid = guid;
    IntStream.rangeClosed(type == SWITCH ? 0 : 1, portCount)
        .forEach(number -> ports.put(number, new FakePort(number)));
  }

  FakePort port(int number) {
    return ports.get(number);
  }

  Optional<ByteBuffer> answer(Get query, FakePort entry) {
    if (answersLeft-- <= 0) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (query.attribute()) {
          case NODE_DESCRIPTION -> empty().put(0, description.getBytes(UTF_8));
          case NODE_INFO -> nodeInfo(entry);
          case SWITCH_INFO -> empty().putShort(6, (short) 0xbfff);
          case PORT_INFO -> port(query.index()).info();
          case LINEAR_FORWARDING_TABLE -> block(query.index());
          case MLNX_ADAPTIVE_ROUTING_INFO ->
              adaptiveRoutingInfo == null ? null : empty().putInt(0, adaptiveRoutingInfo);
          case MLNX_EXTENDED_PORT_INFO ->
              empty().put(15, (byte) (port(query.index()).isFdr10 ? 1 : 0));
          case CLASS_PORT_INFO ->
              hidesCounters
                  ? null
                  : empty()
                      .putShort(2, (short) (hasTransmitWait ? 0x1200 : 0x0200))
                      .putInt(4, hasExtendedErrors ? 0x52 : 0x12);
          case PORT_COUNTERS, PORT_COUNTERS_EXTENDED ->
              port(query.index()).counters(query.attribute());
        });
  }

  private ByteBuffer nodeInfo(FakePort entry) {
    return empty()
        .put(2, (byte) type)
        .put(3, (byte) (type == SWITCH ? ports.size() - 1 : ports.size()))
        .putLong(4, guid)
        .putLong(12, guid)
        .putLong(20, entry.guid())
        .putShort(30, (short) 0xd2f2)
        .putInt(36, entry.number << 24 | vendorId);
  }

  private ByteBuffer block(int index) {
    ByteBuffer block = empty();
    for (int i = 0; i < 64; i++) {
      block.put(i, portByLid.getOrDefault(64 * index + i, 0xff).byteValue());
    }
    return block;
  }

  private static ByteBuffer empty() {
    return ByteBuffer.allocate(192);
  }
}
