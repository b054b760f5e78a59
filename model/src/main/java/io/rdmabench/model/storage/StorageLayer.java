package io.rdmabench.model.storage;

/** What a storage step measures: the test's target over RDMA, or something to compare it with. */
public enum StorageLayer {
  /** Plain RDMA between the client and the server, with no storage. */
  Verbs,
  /** The test's target, over RDMA. */
  Rdma,
  Tcp,
  ServerDisk,
  /** Rdma again, one client at a time, to confirm or clear a slow client. */
  Retest;

  /** Whether it measures the test's own target over RDMA. */
  public boolean isOverRdma() {
    return this == Rdma || this == Retest;
  }
}
