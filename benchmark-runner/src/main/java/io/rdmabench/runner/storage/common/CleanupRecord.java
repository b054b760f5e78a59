package io.rdmabench.runner.storage.common;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a test is about to make on a host. It is recorded first, so that it can be removed whenever
 * the test dies. It holds no credentials.
 *
 * @param name of our directory, and of our iSCSI interface
 * @param bootId sessions do not outlive it, and their names are used again
 * @param controller what marks the connection to a block target as ours; absent until we ask for
 *     one
 */
public record CleanupRecord(
    String owner,
    String name,
    StorageWork work,
    boolean overRdma,
    String bootId,
    @Nullable String controller) {

  public static CleanupRecord of(String owner, StorageWork work, boolean overRdma) {
    return new CleanupRecord(
        owner,
        "rdmabench-" + UUID.randomUUID().toString().substring(24),
        work,
        overRdma,
        thisBoot(),
        null);
  }

  public CleanupRecord withController(String controller) {
    return new CleanupRecord(owner, name, work, overRdma, bootId, controller);
  }

  /** A later test of the same target has its own volume and its own Secret, under its own name. */
  public CleanupRecord withWork(StorageWork later) {
    return new CleanupRecord(owner, name, later, overRdma, bootId, controller);
  }

  @JsonIgnore
  public boolean isOfThisBoot() {
    return bootId.equals(thisBoot());
  }

  private static String thisBoot() {
    return SystemFiles.LIVE.text("proc/sys/kernel/random/boot_id").orElse("");
  }
}
