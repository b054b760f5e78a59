package io.rdmabench.model.host;

import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An error or congestion counter, under the name that its driver gives it.
 *
 * @param bits the width at which it saturates; 0 for one that does not
 */
public record Counter(String name, Kind kind, int bits) {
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

  /**
   * The widths are those of InfiniBand's PortCounters, from the kernel's infiniband/core/sysfs.c.
   */
  private static final Map<String, Integer> SATURATION_BITS =
      Map.of(
          "symbol_error",
          16,
          "link_error_recovery",
          8,
          "link_downed",
          8,
          "port_rcv_errors",
          16,
          "port_rcv_remote_physical_errors",
          16,
          "port_xmit_discards",
          16,
          "local_link_integrity_errors",
          4,
          "excessive_buffer_overrun_errors",
          4,
          "port_xmit_wait",
          32);

  private static final Map<String, Counter> KNOWN =
      Stream.of(
              of(Kind.BadCable, "symbol_error link_error_recovery local_link_integrity_errors"),
              // A cut-through switch passes a frame on before it has seen that its CRC is wrong.
              of(
                  Kind.Damage,
                  "port_rcv_errors port_rcv_remote_physical_errors excessive_buffer_overrun_errors"
                      + " rx_icrc_encapsulated rx_crc_errors"),
              of(Kind.LinkFlap, "link_downed carrier_down_count"),
              of(
                  Kind.Loss,
                  "port_xmit_discards packet_seq_err out_of_sequence implied_nak_seq_err"
                      + " local_ack_timeout_err duplicate_request roce_adp_retrans"),
              of(Kind.Loss, "rq_num_oos sq_num_oos sq_num_to"), // mlx4
              of(Kind.Loss, "to_retransmits seq_err_naks_rcvd oos_drop_count"), // bnxt_re
              of(Kind.Loss, "RetransSegs tcpRetransSegs"), // irdma
              of(
                  Kind.Loss,
                  "req_rx_pkt_seq_err req_rx_impl_nak_seq_err resp_rx_outouf_seq"
                      + " resp_rx_dup_request tx_rdma_retx_pkts tx_rdma_ack_timeout"), // ionic
              of(Kind.Loss, "rcvd_seq_err out_of_seq_request completer_retry_err"), // rxe
              of(
                  Kind.Congestion,
                  "port_xmit_wait np_cnp_sent rp_cnp_handled np_ecn_marked_roce_packets cnpSent"
                      + " cnpHandled rx_cnp_pkts tx_cnp_pkts rx_ecn_marked_pkts"
                      + " rx_rdma_cnp_pkts tx_rdma_cnp_pkts rx_rdma_ecn_pkts"),
              of(
                  Kind.ReceiverNotReady,
                  "out_of_buffer rnr_nak_retry_err rq_num_rnr sq_num_rnr rnr_naks_rcvd rcvd_rnr_err"
                      + " send_rnr_err resp_rx_outof_buf req_rx_rnr_retry_err"
                      + " resp_tx_rnr_retry_err"),
              of(Kind.Pcie, "aer_dev_correctable aer_dev_nonfatal aer_dev_fatal"))
          .flatMap(Function.identity())
          .collect(toMap(Counter::name, counter -> counter));

  public static Optional<Counter> named(String name) {
    return Optional.ofNullable(KNOWN.get(name));
  }

  public static boolean isOf(Kind kind, String name) {
    return named(name).filter(counter -> counter.kind == kind).isPresent();
  }

  private static Stream<Counter> of(Kind kind, String names) {
    return Stream.of(names.split(" "))
        .map(name -> new Counter(name, kind, SATURATION_BITS.getOrDefault(name, 0)));
  }
}
