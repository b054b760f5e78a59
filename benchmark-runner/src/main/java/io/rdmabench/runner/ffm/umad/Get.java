package io.rdmabench.runner.ffm.umad;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * A query, and the only management datagram (MAD) that can be sent. It changes nothing: only a Set
 * clears counters.
 *
 * @param index the port, or the block of a table
 * @param path for a directed route, the port to leave by at each hop
 * @param lid for the performance class, the LID that is asked
 */
public record Get(Attribute attribute, int index, List<Integer> path, int lid) {
  public static final int MAX_HOPS = 63;

  static final int MAD_BYTES = 256;
  static final int STATUS_OFFSET = 4;

  /** The lower half of the transaction ID. The kernel keeps the upper half for itself. */
  static final int TRANSACTION_OFFSET = 12;

  static final int DATA_OFFSET = 64;
  static final int VERSION = 1;

  private static final int METHOD_GET = 1;
  private static final int PERMISSIVE_LID = 0xffff;
  private static final int PATH_OFFSET = 128;

  /** Who answers: a node's subnet management agent, or its performance management agent. */
  public enum ManagementClass {
    DIRECTED_ROUTE(0x81, 0, 0),
    PERFORMANCE(0x04, 1, 0x80010000);

    final int code;
    final int queuePair;
    final int qkey;

    ManagementClass(int code, int queuePair, int qkey) {
      this.code = code;
      this.queuePair = queuePair;
      this.qkey = qkey;
    }
  }

  /** What can be asked, under the names of the InfiniBand specification. */
  public enum Attribute {
    NODE_DESCRIPTION(ManagementClass.DIRECTED_ROUTE, 0x10),
    NODE_INFO(ManagementClass.DIRECTED_ROUTE, 0x11),
    SWITCH_INFO(ManagementClass.DIRECTED_ROUTE, 0x12),
    PORT_INFO(ManagementClass.DIRECTED_ROUTE, 0x15),
    LINEAR_FORWARDING_TABLE(ManagementClass.DIRECTED_ROUTE, 0x19),
    MLNX_ADAPTIVE_ROUTING_INFO(ManagementClass.DIRECTED_ROUTE, 0xff20),
    MLNX_EXTENDED_PORT_INFO(ManagementClass.DIRECTED_ROUTE, 0xff90),
    CLASS_PORT_INFO(ManagementClass.PERFORMANCE, 0x01),
    PORT_COUNTERS(ManagementClass.PERFORMANCE, 0x12),
    PORT_COUNTERS_EXTENDED(ManagementClass.PERFORMANCE, 0x1d);

    private static final int FIRST_OF_VENDORS = 0xff00;

    private final ManagementClass managementClass;
    private final int id;

    Attribute(ManagementClass managementClass, int id) {
      this.managementClass = managementClass;
      this.id = id;
    }

    public boolean isVendorSpecific() {
      return id >= FIRST_OF_VENDORS;
    }
  }

  /** It needs no LIDs, and so no subnet manager. The empty path leads to the host's own adapter. */
  public static Get directed(Attribute attribute, int index, List<Integer> path) {
    return new Get(attribute, index, path, PERMISSIVE_LID);
  }

  public static Get ofLid(Attribute attribute, int port, int lid) {
    return new Get(attribute, port, List.of(), lid);
  }

  byte[] encode(int transaction) {
    ByteBuffer mad =
        ByteBuffer.allocate(MAD_BYTES)
            .put(0, (byte) VERSION)
            .put(1, (byte) attribute.managementClass.code)
            .put(2, (byte) VERSION)
            .put(3, (byte) METHOD_GET)
            .putInt(TRANSACTION_OFFSET, transaction)
            .putShort(16, (short) attribute.id);
    if (attribute.managementClass == ManagementClass.PERFORMANCE) {
      return mad.put(DATA_OFFSET + 1, (byte) index).array();
    }
    mad.put(7, (byte) path.size())
        .putInt(20, index)
        .putShort(32, (short) PERMISSIVE_LID)
        .putShort(34, (short) PERMISSIVE_LID);
    for (int hop = 1; hop <= path.size(); hop++) {
      mad.put(PATH_OFFSET + hop, path.get(hop - 1).byteValue());
    }
    return mad.array();
  }
}
