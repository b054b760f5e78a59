package io.rdmabench.runner.ffm.linux;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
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
  public record ResSummary(int index, String device, ResourceUsage.ResourceCounts inUse) {}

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
    var summaries = new ArrayList<ResSummary>();
    dump(
        RDMA_NLDEV_CMD_RES_GET, new byte[0], answer -> summaryIn(answer).ifPresent(summaries::add));
    return summaries;
  }

  public List<ResEntry> entries(ResSummary device, ResourceUsage.Kind kind) {
    ResQuery listing = listingOf(kind);
    var entries = new ArrayList<ResEntry>();
    dump(
        listing.command(),
        NetlinkAttributes.encode(RDMA_NLDEV_ATTR_DEV_INDEX, device.index()),
        answer ->
            answer
                .nested(listing.table())
                .flatMap(table -> table.nested(listing.entry()))
                .map(RdmaNetlink::entryIn)
                .forEach(entries::add));
    return entries;
  }

  private void dump(int command, byte[] attributes, Consumer<NetlinkAttributes> answers) {
    socket.request(
        (RDMA_NL_NLDEV << 10) + command,
        Netlink.NLM_F_DUMP,
        attributes,
        body -> answers.accept(new NetlinkAttributes(body)));
  }

  private static Optional<ResSummary> summaryIn(NetlinkAttributes answer) {
    var counts = new HashMap<String, Long>();
    answer
        .nested(RDMA_NLDEV_ATTR_RES_SUMMARY)
        .flatMap(table -> table.nested(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY))
        .forEach(
            entry ->
                entry
                    .number(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR)
                    .ifPresent(
                        count ->
                            counts.put(
                                entry.text(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME).orElse(""),
                                count)));
    Optional<Long> index = answer.number(RDMA_NLDEV_ATTR_DEV_INDEX);
    boolean whole =
        index.isPresent()
            && Stream.of(ResourceUsage.Kind.values())
                .allMatch(kind -> counts.containsKey(listingOf(kind).name()));
    return answer
        .text(RDMA_NLDEV_ATTR_DEV_NAME)
        .filter(_ -> whole)
        .map(
            name ->
                new ResSummary(
                    index.orElseThrow().intValue(),
                    name,
                    ResourceUsage.ResourceCounts.of(
                        kind -> requireNonNull(counts.get(listingOf(kind).name())))));
  }

  private static ResEntry entryIn(NetlinkAttributes entry) {
    return new ResEntry(
        entry.number(RDMA_NLDEV_ATTR_RES_PID).filter(thread -> thread > 0).orElse(null),
        entry.text(RDMA_NLDEV_ATTR_RES_KERN_NAME).orElse(null),
        entry.number(RDMA_NLDEV_ATTR_RES_TYPE).map(TYPES::get).orElse(UNKNOWN),
        entry.number(RDMA_NLDEV_ATTR_RES_STATE).map(STATES::get).orElse(UNKNOWN));
  }

  private static ResQuery listingOf(ResourceUsage.Kind kind) {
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
