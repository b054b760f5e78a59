package io.rdmabench.runner.subnet;

import io.rdmabench.model.topology.ForwardingTable;
import io.rdmabench.runner.ffm.umad.Get.Attribute;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Consumer;

/** Asks a switch how it forwards packets. */
final class Forwarding {
  private static final int LIDS_PER_BLOCK = 64;
  private static final int MAX_UNICAST_LID = 0xbfff;
  private static final int TOP_LID_OFFSET = 6;
  private static final int NO_PORT = 0xff;

  /** Whether the switch's table tells the way of each packet. */
  enum Routing {
    Static,
    Adaptive,
    Unknown
  }

  private Forwarding() {}

  /**
   * The specification has no adaptive routing, so it takes a vendor's extension. Mellanox's is
   * enabled if the lowest bit of the first word of its attribute is set.
   */
  static Routing routing(Queries queries, ManagementAgent node) {
    Optional<ByteBuffer> answer =
        node.node().isMellanox()
            ? queries.answerTo(node.query(Attribute.MLNX_ADAPTIVE_ROUTING_INFO, 0))
            : Optional.empty();
    return answer
        .map(data -> (data.getInt(0) & 1) == 0 ? Routing.Static : Routing.Adaptive)
        .orElse(node.addressed().hasVendorClass() ? Routing.Unknown : Routing.Static);
  }

  /** The port by which packets to this LID leave. Port 0 is the switch itself. */
  static Optional<Integer> portTo(Queries queries, ManagementAgent node, int lid) {
    return queries
        .answerTo(node.query(Attribute.LINEAR_FORWARDING_TABLE, lid / LIDS_PER_BLOCK))
        .map(block -> Byte.toUnsignedInt(block.get(lid % LIDS_PER_BLOCK)))
        .filter(port -> port != NO_PORT);
  }

  /** Queues the queries for the part of the table that holds these LIDs. */
  static void askTable(
      Queries queries, ManagementAgent node, BitSet lids, Consumer<ForwardingTable> onComplete) {
    queries.ask(
        node.query(Attribute.SWITCH_INFO, 0),
        info -> {
          // The entries above the top are not in use, whatever they hold.
          int top = Math.min(info.getChar(TOP_LID_OFFSET), MAX_UNICAST_LID);
          askBlocks(queries, node, lids.get(0, top + 1), onComplete);
        });
  }

  private static void askBlocks(
      Queries queries, ManagementAgent node, BitSet lids, Consumer<ForwardingTable> onComplete) {
    byte[] table = new byte[lids.length()];
    Arrays.fill(table, (byte) NO_PORT);
    var missing = new BitSet();
    lids.stream().forEach(lid -> missing.set(lid / LIDS_PER_BLOCK));
    for (int block : missing.stream().toArray()) {
      int first = block * LIDS_PER_BLOCK;
      queries.ask(
          node.query(Attribute.LINEAR_FORWARDING_TABLE, block),
          data -> {
            data.get(0, table, first, Math.min(LIDS_PER_BLOCK, table.length - first));
            missing.clear(block);
            if (missing.isEmpty()) {
              onComplete.accept(new ForwardingTable(table));
            }
          });
    }
  }
}
