package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;

/**
 * The members that we use of the structs in infiniband/verbs.h. All lie at the same offsets on
 * x86-64 and AArch64.
 */
final class VerbsStructs {
  /**
   * How far {@code verbs_context.query_port} lies before the {@code ibv_context} that it embeds.
   * The exported ibv_query_port is an older call, which hides XDR speeds.
   */
  static final int QUERY_PORT_BEFORE_CONTEXT_BYTES = 320;

  /** The same for the three inline calls of thread domains. A provider may leave them null. */
  static final int ALLOC_TD_BEFORE_CONTEXT_BYTES = 192;

  static final int DEALLOC_TD_BEFORE_CONTEXT_BYTES = 200;
  static final int ALLOC_PARENT_DOMAIN_BEFORE_CONTEXT_BYTES = 208;

  private VerbsStructs() {}

  @Struct("ibv_device")
  interface IbvDevice {
    StructField TRANSPORT_TYPE = new StructField("transport_type", 20, 4);
  }

  /** The data path is inline in the header, so it is reached through these pointers. */
  @Struct("ibv_context")
  interface IbvContext {
    StructField DEVICE = new StructField("device", 0, 8);
    StructField POLL_CQ = new StructField("ops.poll_cq", 96, 8);
    StructField REQ_NOTIFY_CQ = new StructField("ops.req_notify_cq", 104, 8);
    StructField POST_SRQ_RECV = new StructField("ops.post_srq_recv", 168, 8);
    StructField POST_SEND = new StructField("ops.post_send", 208, 8);
    StructField POST_RECV = new StructField("ops.post_recv", 216, 8);
  }

  @Struct("ibv_device_attr")
  interface IbvDeviceAttr {
    int BYTES = 232;
    StructField FW_VER = new StructField("fw_ver", 0, 64);
    StructField VENDOR_ID = new StructField("vendor_id", 96, 4);
    StructField VENDOR_PART_ID = new StructField("vendor_part_id", 100, 4);
    StructField MAX_QP = new StructField("max_qp", 108, 4);
    StructField MAX_QP_WR = new StructField("max_qp_wr", 112, 4);
    StructField MAX_CQ = new StructField("max_cq", 128, 4);
    StructField MAX_CQE = new StructField("max_cqe", 132, 4);
    StructField MAX_MR = new StructField("max_mr", 136, 4);
    StructField MAX_PD = new StructField("max_pd", 140, 4);
    StructField MAX_QP_RD_ATOM = new StructField("max_qp_rd_atom", 144, 4);
    StructField MAX_QP_INIT_RD_ATOM = new StructField("max_qp_init_rd_atom", 156, 4);
    StructField ATOMIC_CAP = new StructField("atomic_cap", 164, 4);
    StructField MAX_SRQ = new StructField("max_srq", 212, 4);
    StructField PHYS_PORT_CNT = new StructField("phys_port_cnt", 227, 1);
  }

  @Struct("ibv_port_attr")
  interface IbvPortAttr {
    int BYTES = 56;
    StructField STATE = new StructField("state", 0, 4);
    StructField ACTIVE_MTU = new StructField("active_mtu", 8, 4);
    StructField GID_TBL_LEN = new StructField("gid_tbl_len", 12, 4);
    StructField PORT_CAP_FLAGS = new StructField("port_cap_flags", 16, 4);
    StructField MAX_MSG_SZ = new StructField("max_msg_sz", 20, 4);
    StructField PKEY_TBL_LEN = new StructField("pkey_tbl_len", 32, 2);
    StructField LID = new StructField("lid", 34, 2);
    StructField ACTIVE_WIDTH = new StructField("active_width", 43, 1);
    StructField ACTIVE_SPEED = new StructField("active_speed", 44, 1);
    StructField LINK_LAYER = new StructField("link_layer", 46, 1);
    StructField FLAGS = new StructField("flags", 47, 1);
    StructField PORT_CAP_FLAGS2 = new StructField("port_cap_flags2", 48, 2);
    StructField ACTIVE_SPEED_EX = new StructField("active_speed_ex", 52, 4);
  }

  @Struct("ibv_gid_entry")
  interface IbvGidEntry {
    int BYTES = 32;
    StructField GID = new StructField("gid", 0, 16);
    StructField GID_TYPE = new StructField("gid_type", 24, 4);
    StructField NDEV_IFINDEX = new StructField("ndev_ifindex", 28, 4);
  }

  @Struct("ibv_td_init_attr")
  interface IbvTdInitAttr {
    int BYTES = 4;
  }

  @Struct("ibv_parent_domain_init_attr")
  interface IbvParentDomainInitAttr {
    int BYTES = 48;
    StructField PD = new StructField("pd", 0, 8);
    StructField TD = new StructField("td", 8, 8);
  }

  @Struct("ibv_mr")
  interface IbvMr {
    StructField LKEY = new StructField("lkey", 36, 4);
    StructField RKEY = new StructField("rkey", 40, 4);
  }

  @Struct("ibv_comp_channel")
  interface IbvCompChannel {
    StructField FD = new StructField("fd", 8, 4);
  }

  @Struct("ibv_srq_init_attr")
  interface IbvSrqInitAttr {
    int BYTES = 24;
    StructField MAX_WR = new StructField("attr.max_wr", 8, 4);
    StructField MAX_SGE = new StructField("attr.max_sge", 12, 4);
  }

  @Struct("ibv_qp")
  interface IbvQp {
    StructField CONTEXT = new StructField("context", 0, 8);
    StructField QP_NUM = new StructField("qp_num", 52, 4);
  }

  @Struct("ibv_qp_init_attr")
  interface IbvQpInitAttr {
    int BYTES = 64;
    StructField SEND_CQ = new StructField("send_cq", 8, 8);
    StructField RECV_CQ = new StructField("recv_cq", 16, 8);
    StructField SRQ = new StructField("srq", 24, 8);
    StructField MAX_SEND_WR = new StructField("cap.max_send_wr", 32, 4);
    StructField MAX_RECV_WR = new StructField("cap.max_recv_wr", 36, 4);
    StructField MAX_SEND_SGE = new StructField("cap.max_send_sge", 40, 4);
    StructField MAX_RECV_SGE = new StructField("cap.max_recv_sge", 44, 4);
    StructField MAX_INLINE_DATA = new StructField("cap.max_inline_data", 48, 4);
    StructField QP_TYPE = new StructField("qp_type", 52, 4);
  }

  @Struct("ibv_qp_attr")
  interface IbvQpAttr {
    int BYTES = 144;
    StructField QP_STATE = new StructField("qp_state", 0, 4);
    StructField PATH_MTU = new StructField("path_mtu", 8, 4);
    StructField QKEY = new StructField("qkey", 16, 4);
    StructField DEST_QP_NUM = new StructField("dest_qp_num", 28, 4);
    StructField RQ_PSN = new StructField("rq_psn", 20, 4);
    StructField SQ_PSN = new StructField("sq_psn", 24, 4);
    StructField ACCESS_FLAGS = new StructField("qp_access_flags", 32, 4);
    StructField AH_ATTR = new StructField("ah_attr", 56, 32);
    StructField PKEY_INDEX = new StructField("pkey_index", 120, 2);
    StructField MAX_RD_ATOMIC = new StructField("max_rd_atomic", 126, 1);
    StructField MAX_DEST_RD_ATOMIC = new StructField("max_dest_rd_atomic", 127, 1);
    StructField MIN_RNR_TIMER = new StructField("min_rnr_timer", 128, 1);
    StructField PORT_NUM = new StructField("port_num", 129, 1);
    StructField TIMEOUT = new StructField("timeout", 130, 1);
    StructField RETRY_CNT = new StructField("retry_cnt", 131, 1);
    StructField RNR_RETRY = new StructField("rnr_retry", 132, 1);
  }

  @Struct("ibv_ah_attr")
  interface IbvAhAttr {
    int BYTES = 32;
    StructField DGID = new StructField("grh.dgid", 0, 16);
    StructField FLOW_LABEL = new StructField("grh.flow_label", 16, 4);
    StructField SGID_INDEX = new StructField("grh.sgid_index", 20, 1);
    StructField HOP_LIMIT = new StructField("grh.hop_limit", 21, 1);
    StructField TRAFFIC_CLASS = new StructField("grh.traffic_class", 22, 1);
    StructField DLID = new StructField("dlid", 24, 2);
    StructField SL = new StructField("sl", 26, 1);
    StructField IS_GLOBAL = new StructField("is_global", 29, 1);
    StructField PORT_NUM = new StructField("port_num", 30, 1);
  }

  @Struct("ibv_sge")
  interface IbvSge {
    int BYTES = 16;
    StructField ADDR = new StructField("addr", 0, 8);
    StructField LENGTH = new StructField("length", 8, 4);
    StructField LKEY = new StructField("lkey", 12, 4);
  }

  @Struct("ibv_send_wr")
  interface IbvSendWr {
    int BYTES = 128;
    StructField WR_ID = new StructField("wr_id", 0, 8);
    StructField NEXT = new StructField("next", 8, 8);
    StructField SG_LIST = new StructField("sg_list", 16, 8);
    StructField NUM_SGE = new StructField("num_sge", 24, 4);
    StructField OPCODE = new StructField("opcode", 28, 4);
    StructField SEND_FLAGS = new StructField("send_flags", 32, 4);
    StructField RDMA_REMOTE_ADDR = new StructField("wr.rdma.remote_addr", 40, 8);
    StructField RDMA_RKEY = new StructField("wr.rdma.rkey", 48, 4);
    StructField ATOMIC_REMOTE_ADDR = new StructField("wr.atomic.remote_addr", 40, 8);
    StructField ATOMIC_COMPARE_ADD = new StructField("wr.atomic.compare_add", 48, 8);
    StructField ATOMIC_SWAP = new StructField("wr.atomic.swap", 56, 8);
    StructField ATOMIC_RKEY = new StructField("wr.atomic.rkey", 64, 4);
    StructField UD_AH = new StructField("wr.ud.ah", 40, 8);
    StructField UD_REMOTE_QPN = new StructField("wr.ud.remote_qpn", 48, 4);
    StructField UD_REMOTE_QKEY = new StructField("wr.ud.remote_qkey", 52, 4);
  }

  @Struct("ibv_recv_wr")
  interface IbvRecvWr {
    int BYTES = 32;
    StructField WR_ID = new StructField("wr_id", 0, 8);
    StructField SG_LIST = new StructField("sg_list", 16, 8);
    StructField NUM_SGE = new StructField("num_sge", 24, 4);
  }

  @Struct("ibv_wc")
  interface IbvWc {
    int BYTES = 48;
    StructField WR_ID = new StructField("wr_id", 0, 8);
    StructField STATUS = new StructField("status", 8, 4);
    StructField VENDOR_ERR = new StructField("vendor_err", 16, 4);
    StructField BYTE_LEN = new StructField("byte_len", 20, 4);
  }
}
