package io.rdmabench.runner.ffm.linux;

import io.rdmabench.model.host.ResourceUsage.Kind;
import io.rdmabench.model.host.ResourceUsage.ResourceCounts;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the kernel's RDMA resources, as {@code rdma resource} does. Constants are from
 * rdma/rdma_netlink.h.
 */
public final class RdmaNetlink {
  static final int RDMA_NL_NLDEV = 5;
  static final int RDMA_NLDEV_CMD_RES_GET = 9;
  static final int RDMA_NLDEV_CMD_RES_QP_GET = 10;
  static final int RDMA_NLDEV_CMD_RES_CQ_GET = 12;
  static final int RDMA_NLDEV_CMD_RES_MR_GET = 13;
  static final int RDMA_NLDEV_CMD_RES_PD_GET = 14;
  static final int RDMA_NLDEV_ATTR_DEV_INDEX = 1;
  static final int RDMA_NLDEV_ATTR_DEV_NAME = 2;
  static final int RDMA_NLDEV_ATTR_RES_SUMMARY = 15;
  static final int RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY = 16;
  static final int RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME = 17;
  static final int RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR = 18;
  static final int RDMA_NLDEV_ATTR_RES_QP = 19;
  static final int RDMA_NLDEV_ATTR_RES_QP_ENTRY = 20;
  static final int RDMA_NLDEV_ATTR_RES_TYPE = 26;
  static final int RDMA_NLDEV_ATTR_RES_STATE = 27;
  static final int RDMA_NLDEV_ATTR_RES_PID = 28;
  static final int RDMA_NLDEV_ATTR_RES_KERN_NAME = 29;
  static final int RDMA_NLDEV_ATTR_RES_CQ = 35;
  static final int RDMA_NLDEV_ATTR_RES_CQ_ENTRY = 36;
  static final int RDMA_NLDEV_ATTR_RES_MR = 40;
  static final int RDMA_NLDEV_ATTR_RES_MR_ENTRY = 41;
  static final int RDMA_NLDEV_ATTR_RES_PD = 46;
  static final int RDMA_NLDEV_ATTR_RES_PD_ENTRY = 47;

  /** The names of the kernel's ib_qp_state values. */
  private static final Map<Long, String> STATES =
      Map.of(0L, "RESET", 1L, "INIT", 2L, "RTR", 3L, "RTS", 4L, "SQD", 5L, "SQE", 6L, "ERR");

  private static final String UNKNOWN = "UNKNOWN";

  private final Netlink socket;

  /** A device, with its counts of resources in use. */
  public record ResSummary(int index, String device, ResourceCounts inUse) {}

  /**
   * One resource. Only a queue pair has a type and a state.
   *
   * @param thread the creating thread's ID; absent for the kernel's resources, and outside this PID
   *     namespace
   */
  public record ResEntry(
      @Nullable Long thread, @Nullable String kernelModule, String type, String state) {}

  public RdmaNetlink(NativeScope scope) {
    socket = new Netlink(scope, Netlink.NETLINK_RDMA);
  }

  public List<ResSummary> summaries() {
    return dump(RDMA_NLDEV_CMD_RES_GET, new byte[0])
        .flatMap(reply -> summaryIn(reply).stream())
        .toList();
  }

  public List<ResEntry> entries(ResSummary device, Kind kind) {
    return switch (kind) {
      case QUEUE_PAIR ->
          entries(
              device,
              RDMA_NLDEV_CMD_RES_QP_GET,
              RDMA_NLDEV_ATTR_RES_QP,
              RDMA_NLDEV_ATTR_RES_QP_ENTRY);
      case COMPLETION_QUEUE ->
          entries(
              device,
              RDMA_NLDEV_CMD_RES_CQ_GET,
              RDMA_NLDEV_ATTR_RES_CQ,
              RDMA_NLDEV_ATTR_RES_CQ_ENTRY);
      case MEMORY_REGION ->
          entries(
              device,
              RDMA_NLDEV_CMD_RES_MR_GET,
              RDMA_NLDEV_ATTR_RES_MR,
              RDMA_NLDEV_ATTR_RES_MR_ENTRY);
      case PROTECTION_DOMAIN ->
          entries(
              device,
              RDMA_NLDEV_CMD_RES_PD_GET,
              RDMA_NLDEV_ATTR_RES_PD,
              RDMA_NLDEV_ATTR_RES_PD_ENTRY);
    };
  }

  private List<ResEntry> entries(ResSummary device, int command, int tableType, int entryType) {
    return dump(command, NetlinkAttributes.encode(RDMA_NLDEV_ATTR_DEV_INDEX, device.index()))
        .flatMap(reply -> reply.nested(tableType))
        .flatMap(table -> table.nested(entryType))
        .map(RdmaNetlink::entryIn)
        .toList();
  }

  private Stream<NetlinkAttributes> dump(int command, byte[] attributes) {
    int type = (RDMA_NL_NLDEV << 10) + command;
    return socket.request(type, Netlink.NLM_F_DUMP, attributes).stream()
        .map(NetlinkAttributes::new);
  }

  static Optional<ResSummary> summaryIn(NetlinkAttributes reply) {
    var counts = new HashMap<String, Long>();
    for (NetlinkAttributes table : reply.nested(RDMA_NLDEV_ATTR_RES_SUMMARY).toList()) {
      for (NetlinkAttributes entry : table.nested(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY).toList()) {
        String name = entry.text(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME).orElse("");
        entry.number(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR).ifPresent(n -> counts.put(name, n));
      }
    }
    Optional<Long> index = reply.number(RDMA_NLDEV_ATTR_DEV_INDEX);
    Optional<String> device = reply.text(RDMA_NLDEV_ATTR_DEV_NAME);
    List<Long> used =
        Stream.of("qp", "cq", "mr", "pd").map(counts::get).filter(Objects::nonNull).toList();
    if (index.isEmpty() || device.isEmpty() || used.size() < Kind.values().length) {
      return Optional.empty();
    }
    var inUse = new ResourceCounts(used.get(0), used.get(1), used.get(2), used.get(3));
    return Optional.of(new ResSummary(index.get().intValue(), device.get(), inUse));
  }

  static ResEntry entryIn(NetlinkAttributes entry) {
    return new ResEntry(
        entry.number(RDMA_NLDEV_ATTR_RES_PID).filter(thread -> thread > 0).orElse(null),
        entry.text(RDMA_NLDEV_ATTR_RES_KERN_NAME).orElse(null),
        entry.number(RDMA_NLDEV_ATTR_RES_TYPE).map(RdmaNetlink::typeName).orElse(UNKNOWN),
        entry.number(RDMA_NLDEV_ATTR_RES_STATE).map(STATES::get).orElse(UNKNOWN));
  }

  /** Names a value of the kernel's ib_qp_type. */
  private static String typeName(long type) {
    return switch ((int) type) {
      case 0 -> "SMI";
      case 1 -> "GSI";
      case 2 -> "RC";
      case 3 -> "UC";
      case 4 -> "UD";
      case 8 -> "RAW_PACKET";
      case 9 -> "XRC_INI";
      case 10 -> "XRC_TGT";
      case 0xff -> "DRIVER";
      default -> UNKNOWN;
    };
  }
}
