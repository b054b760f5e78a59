package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.runner.ffm.NativeLibrary;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;

/** librdmacm, with the constants and structs of rdma/rdma_cma.h. */
final class RdmaCm {
  static final NativeLibrary LIBRARY =
      new NativeLibrary("librdmacm.so.1", "Install librdmacm (on Debian and Ubuntu: librdmacm1).");

  static final int RDMA_PS_TCP = 0x106;
  static final int RDMA_OPTION_ID = 0;
  static final int RDMA_OPTION_ID_TOS = 0;
  static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;
  static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
  static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
  static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
  static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
  static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
  static final int RDMA_CM_EVENT_UNREACHABLE = 7;
  static final int RDMA_CM_EVENT_ESTABLISHED = 9;

  private RdmaCm() {}

  @Struct("rdma_event_channel")
  interface RdmaEventChannel {
    StructField FD = new StructField("fd", 0, 4);
  }

  @Struct("rdma_cm_id")
  interface RdmaCmId {
    StructField VERBS = new StructField("verbs", 0, 8);
    StructField QP = new StructField("qp", 24, 8);
  }

  @Struct("rdma_cm_event")
  interface RdmaCmEvent {
    StructField ID = new StructField("id", 0, 8);
    StructField EVENT = new StructField("event", 16, 4);
    StructField STATUS = new StructField("status", 20, 4);
    StructField PRIVATE_DATA = new StructField("param.conn.private_data", 24, 8);
    StructField PRIVATE_DATA_LEN = new StructField("param.conn.private_data_len", 32, 1);
  }

  @Struct("rdma_conn_param")
  interface RdmaConnParam {
    int BYTES = 24;
    StructField PRIVATE_DATA = new StructField("private_data", 0, 8);
    StructField PRIVATE_DATA_LEN = new StructField("private_data_len", 8, 1);
    StructField RESPONDER_RESOURCES = new StructField("responder_resources", 9, 1);
    StructField INITIATOR_DEPTH = new StructField("initiator_depth", 10, 1);
    StructField RETRY_COUNT = new StructField("retry_count", 12, 1);
    StructField RNR_RETRY_COUNT = new StructField("rnr_retry_count", 13, 1);
  }
}
