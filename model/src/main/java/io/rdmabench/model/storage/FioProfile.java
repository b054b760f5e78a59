package io.rdmabench.model.storage;

import io.rdmabench.crds.spec.StorageTestSpec;

/** The settings of one fio job: one of the spec's profiles, for reads or for writes. */
public record FioProfile(
    String name,
    StorageTestSpec.Operation operation,
    StorageTestSpec.Access access,
    long blockSizeBytes,
    int depth,
    int jobs) {

  public boolean writes() {
    return operation == StorageTestSpec.Operation.Write;
  }

  public long bytesInFlight() {
    return blockSizeBytes * depth * jobs;
  }

  /** Such as {@code seq-1m-q8 read}. */
  public String label() {
    return name + (writes() ? " write" : " read");
  }
}
