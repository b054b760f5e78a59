package io.rdmabench.runner.storage.common;

/** A file system or a remote disk that a test attaches, measures and detaches. */
public interface StorageTarget {

  /**
   * Mounts or connects the target, and prepares the file for fio. Call {@link #detach} even if this
   * fails.
   */
  FioFile attach(int clientsAtOnce);

  /** Throws if the target can no longer be measured. */
  default void beforeProfile() {}

  /** Throws if it is no longer safe to write to the file. */
  default void beforeWriting(FioFile file) {}

  /** Removes what {@link #attach} created. */
  void detach();

  /** Removes what an earlier process created, using only its cleanup record. */
  default void cleanUpFromRecord() {
    detach();
  }
}
