package io.rdmabench.runner.ffm;

/** librdmacm, with the constants and structs of rdma/rdma_cma.h and netinet/in.h. */
final class RdmaCm {
  static final Library LIBRARY =
      new Library("librdmacm.so.1", "Install librdmacm (on Debian and Ubuntu: librdmacm1).");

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
  static final int AF_INET = 2;
  static final int AF_INET6 = 10;

  private RdmaCm() {}

  @Struct("rdma_event_channel")
  interface EventChannel {
    Field FD = new Field("fd", 0, 4);
  }

  @Struct("rdma_cm_id")
  interface Id {
    Field VERBS = new Field("verbs", 0, 8);
    Field QP = new Field("qp", 24, 8);
  }

  @Struct("rdma_cm_event")
  interface Event {
    Field ID = new Field("id", 0, 8);
    Field EVENT = new Field("event", 16, 4);
    Field STATUS = new Field("status", 20, 4);
    Field PRIVATE_DATA = new Field("param.conn.private_data", 24, 8);
    Field PRIVATE_DATA_LEN = new Field("param.conn.private_data_len", 32, 1);
  }

  @Struct("rdma_conn_param")
  interface ConnParam {
    int BYTES = 24;
    Field PRIVATE_DATA = new Field("private_data", 0, 8);
    Field PRIVATE_DATA_LEN = new Field("private_data_len", 8, 1);
    Field RESPONDER_RESOURCES = new Field("responder_resources", 9, 1);
    Field INITIATOR_DEPTH = new Field("initiator_depth", 10, 1);
    Field RETRY_COUNT = new Field("retry_count", 12, 1);
    Field RNR_RETRY_COUNT = new Field("rnr_retry_count", 13, 1);
  }

  @Struct("sockaddr_in")
  interface SockaddrIn {
    Field FAMILY = new Field("sin_family", 0, 2);
    Field PORT = new Field("sin_port", 2, 2);
    Field ADDRESS = new Field("sin_addr", 4, 4);
  }

  @Struct("sockaddr_in6")
  interface SockaddrIn6 {
    int BYTES = 28;
    Field ADDRESS = new Field("sin6_addr", 8, 16);
  }
}
