package io.rdmabench.model.host;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An error or congestion counter, under the name that its driver gives it. */
public record Counter(String name, Kind kind) {
  /** What a rise means. */
  public enum Kind {
    /** Errors on this port's own cable. */
    BadCable,
    /** Packets that arrived damaged, from anywhere on their way. */
    Damage,
    LinkFlap,
    Loss,
    Congestion,
    /** The receiving program had no buffer ready, which says nothing against the fabric. */
    ReceiverNotReady,
    Pcie
  }

  /** The kernel's standard count, for which the drivers have no common name. */
  public static final String UNCORRECTABLE_FEC_BLOCKS = "fec_uncorrectable_blocks";

  /**
   * The ethtool counters of global and of priority pause frames, for a direction and a priority.
   */
  private static final List<String> PAUSE_FORMATS =
      List.of(
          "%1$s_pause_ctrl_phy %1$s_prio%2$d_pause", // mlx5
          "%1$s_pause_frames %1$s_pfc_ena_frames_pri%2$d", // bnxt_en
          "link_xoff_%1$s.nic %1$s_priority_%2$d_xoff.nic", // ice
          "frames_%1$s_pause frames_%1$s_pripause"); // ionic

  private static final int PRIORITIES = 8;
  private static final Set<String> RECEIVED_PAUSES = pauses("rx");
  private static final Set<String> SENT_PAUSES = pauses("tx");

  private static final Map<String, Counter> KNOWN = new HashMap<>();

  static {
    add(Kind.BadCable, "symbol_error link_error_recovery local_link_integrity_errors");
    add(Kind.BadCable, UNCORRECTABLE_FEC_BLOCKS);
    // A cut-through switch passes a frame on before it has seen that its CRC is wrong.
    add(Kind.Damage, "port_rcv_errors port_rcv_remote_physical_errors");
    add(Kind.Damage, "excessive_buffer_overrun_errors rx_icrc_encapsulated rx_crc_errors");
    add(Kind.LinkFlap, "link_downed carrier_down_count");
    add(Kind.Loss, "port_xmit_discards packet_seq_err out_of_sequence implied_nak_seq_err");
    add(Kind.Loss, "local_ack_timeout_err duplicate_request roce_adp_retrans");
    add(Kind.Loss, "rq_num_oos sq_num_oos sq_num_to"); // mlx4
    add(Kind.Loss, "to_retransmits seq_err_naks_rcvd oos_drop_count"); // bnxt_re
    add(Kind.Loss, "RetransSegs tcpRetransSegs"); // irdma
    add(Kind.Loss, "req_rx_pkt_seq_err req_rx_impl_nak_seq_err resp_rx_outouf_seq"); // ionic
    add(Kind.Loss, "resp_rx_dup_request tx_rdma_retx_pkts tx_rdma_ack_timeout"); // ionic
    add(Kind.Loss, "rcvd_seq_err out_of_seq_request completer_retry_err"); // rxe
    add(Kind.Congestion, "port_xmit_wait np_cnp_sent rp_cnp_handled np_ecn_marked_roce_packets");
    add(Kind.Congestion, "cnpSent cnpHandled rx_cnp_pkts tx_cnp_pkts rx_ecn_marked_pkts");
    add(Kind.Congestion, "rx_rdma_cnp_pkts tx_rdma_cnp_pkts rx_rdma_ecn_pkts");
    RECEIVED_PAUSES.forEach(name -> add(Kind.Congestion, name));
    SENT_PAUSES.forEach(name -> add(Kind.Congestion, name));
    add(Kind.ReceiverNotReady, "out_of_buffer rnr_nak_retry_err rq_num_rnr sq_num_rnr");
    add(Kind.ReceiverNotReady, "rnr_naks_rcvd rcvd_rnr_err send_rnr_err");
    add(Kind.ReceiverNotReady, "resp_rx_outof_buf req_rx_rnr_retry_err resp_tx_rnr_retry_err");
    add(Kind.Pcie, "aer_dev_correctable aer_dev_nonfatal aer_dev_fatal");
  }

  public static Optional<Counter> named(String name) {
    return Optional.ofNullable(KNOWN.get(name));
  }

  public static boolean isOf(Kind kind, String name) {
    return named(name).filter(counter -> counter.kind == kind).isPresent();
  }

  /**
   * So many errors prove a cable bad: ten or more, at ten times the bit error rate that is allowed.
   */
  public static double failingErrors(double bits) {
    return Math.max(10, 1e-11 * bits);
  }

  /**
   * Whether a loss counter shows packets missing among others that arrived, and not just silence.
   */
  public static boolean provesLoss(String name) {
    return isOf(Kind.Loss, name) && name.matches(".*(seq|oos|dup|discards).*");
  }

  public static boolean isPause(String name) {
    return RECEIVED_PAUSES.contains(name) || isSentPause(name);
  }

  /** Whether it counts the frames with which this port held its switch back. */
  public static boolean isSentPause(String name) {
    return SENT_PAUSES.contains(name);
  }

  /** The width at which it saturates, or 0. From the kernel's infiniband/core/sysfs.c. */
  public int bits() {
    return switch (name) {
      case "local_link_integrity_errors", "excessive_buffer_overrun_errors" -> 4;
      case "link_error_recovery", "link_downed" -> 8;
      case "symbol_error", "port_xmit_discards" -> 16;
      case "port_rcv_errors", "port_rcv_remote_physical_errors" -> 16;
      case "port_xmit_wait" -> 32;
      default -> 0;
    };
  }

  private static Set<String> pauses(String direction) {
    var names = new HashSet<String>();
    for (String format : PAUSE_FORMATS) {
      for (int priority = 0; priority < PRIORITIES; priority++) {
        names.addAll(List.of(format.formatted(direction, priority).split(" ", -1)));
      }
    }
    return names;
  }

  private static void add(Kind kind, String names) {
    for (String name : names.split(" ", -1)) {
      KNOWN.put(name, new Counter(name, kind));
    }
  }
}
