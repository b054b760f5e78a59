package io.rdmabench.model.storage;

/** A way to reach a storage test's data. */
public enum StorageLayer {
  /** No storage at all: plain RDMA between the client and the server. */
  Verbs,
  /** What the test is about. */
  Rdma,
  Tcp,
  ServerDisk,
  /** As Rdma, a second time and alone, to confirm or clear a slow client. */
  Retest;

  /** Whether it is the test's own target, attached as the test asks. */
  public boolean isOverRdma() {
    return this == Rdma || this == Retest;
  }
}
