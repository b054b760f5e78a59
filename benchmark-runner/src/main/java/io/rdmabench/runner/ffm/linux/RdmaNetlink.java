package io.rdmabench.runner.ffm.linux;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.host.ResourceUsage.Kind;
import io.rdmabench.model.host.ResourceUsage.ResourceCounts;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** The names of the kernel's ib_qp_type and ib_qp_state values. */
  private static final Map<Long, String> TYPES =
      Map.of(
          0L,
          "SMI",
          1L,
          "GSI",
          2L,
          "RC",
          3L,
          "UC",
          4L,
          "UD",
          8L,
          "RAW_PACKET",
          9L,
          "XRC_INI",
          10L,
          "XRC_TGT",
          0xffL,
          "DRIVER");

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

  private record ResQuery(String name, int command, int table, int entry) {}

  public RdmaNetlink(NativeScope scope) {
    socket = new Netlink(scope, Netlink.NETLINK_RDMA);
  }

  public List<ResSummary> summaries() {
    return dump(RDMA_NLDEV_CMD_RES_GET, new byte[0])
        .flatMap(reply -> summaryIn(reply).stream())
        .toList();
  }

  public List<ResEntry> entries(ResSummary device, Kind kind) {
    ResQuery query = queryOf(kind);
    byte[] filter = NetlinkAttributes.encode(RDMA_NLDEV_ATTR_DEV_INDEX, device.index());
    return dump(query.command(), filter)
        .flatMap(reply -> reply.nested(query.table()))
        .flatMap(table -> table.nested(query.entry()))
        .map(RdmaNetlink::entryIn)
        .toList();
  }

  private Stream<NetlinkAttributes> dump(int command, byte[] attributes) {
    int type = (RDMA_NL_NLDEV << 10) + command;
    return socket.request(type, Netlink.NLM_F_DUMP, attributes).stream()
        .map(NetlinkAttributes::new);
  }

  private static Optional<ResSummary> summaryIn(NetlinkAttributes reply) {
    var counts = new HashMap<String, Long>();
    for (NetlinkAttributes table : reply.nested(RDMA_NLDEV_ATTR_RES_SUMMARY).toList()) {
      for (NetlinkAttributes entry : table.nested(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY).toList()) {
        String name = entry.text(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME).orElse("");
        entry.number(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR).ifPresent(n -> counts.put(name, n));
      }
    }
    Optional<Long> index = reply.number(RDMA_NLDEV_ATTR_DEV_INDEX);
    Optional<String> device = reply.text(RDMA_NLDEV_ATTR_DEV_NAME);
    boolean hasAllCounts =
        Stream.of(Kind.values()).allMatch(kind -> counts.containsKey(queryOf(kind).name()));
    if (index.isEmpty() || device.isEmpty() || !hasAllCounts) {
      return Optional.empty();
    }
    var inUse = ResourceCounts.of(kind -> requireNonNull(counts.get(queryOf(kind).name())));
    return Optional.of(new ResSummary(index.get().intValue(), device.get(), inUse));
  }

  private static ResEntry entryIn(NetlinkAttributes entry) {
    return new ResEntry(
        entry.number(RDMA_NLDEV_ATTR_RES_PID).filter(thread -> thread > 0).orElse(null),
        entry.text(RDMA_NLDEV_ATTR_RES_KERN_NAME).orElse(null),
        entry.number(RDMA_NLDEV_ATTR_RES_TYPE).map(TYPES::get).orElse(UNKNOWN),
        entry.number(RDMA_NLDEV_ATTR_RES_STATE).map(STATES::get).orElse(UNKNOWN));
  }

  private static ResQuery queryOf(Kind kind) {
    return switch (kind) {
      case QUEUE_PAIR ->
          new ResQuery(
              "qp",
              RDMA_NLDEV_CMD_RES_QP_GET,
              RDMA_NLDEV_ATTR_RES_QP,
              RDMA_NLDEV_ATTR_RES_QP_ENTRY);
      case COMPLETION_QUEUE ->
          new ResQuery(
              "cq",
              RDMA_NLDEV_CMD_RES_CQ_GET,
              RDMA_NLDEV_ATTR_RES_CQ,
              RDMA_NLDEV_ATTR_RES_CQ_ENTRY);
      case MEMORY_REGION ->
          new ResQuery(
              "mr",
              RDMA_NLDEV_CMD_RES_MR_GET,
              RDMA_NLDEV_ATTR_RES_MR,
              RDMA_NLDEV_ATTR_RES_MR_ENTRY);
      case PROTECTION_DOMAIN ->
          new ResQuery(
              "pd",
              RDMA_NLDEV_CMD_RES_PD_GET,
              RDMA_NLDEV_ATTR_RES_PD,
              RDMA_NLDEV_ATTR_RES_PD_ENTRY);
    };
  }
}
