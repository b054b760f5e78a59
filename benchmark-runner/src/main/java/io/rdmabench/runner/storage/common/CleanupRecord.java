package io.rdmabench.runner.storage.common;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Describes what a test is about to create on a host. It is written first, so that a later process
 * can clean up wherever the test died. It holds no credentials. Later releases must be able to read
 * it.
 *
 * @param owner identifies the run
 * @param name the name of the test's directory, udev rule and iSCSI interface
 * @param bootId the boot it was written in; a reboot ends connections, and their names are reused
 * @param controller identifies the test's own connection to a block target; absent until one is
 *     requested
 */
public record CleanupRecord(
    String owner,
    String name,
    StorageWork work,
    boolean overRdma,
    String bootId,
    @Nullable String controller) {

  public static CleanupRecord of(String owner, StorageWork work, boolean overRdma) {
    String name = "rdmabench-" + UUID.randomUUID().toString().substring(24);
    return new CleanupRecord(owner, name, work, overRdma, thisBoot(), null);
  }

  public CleanupRecord withController(String controller) {
    return new CleanupRecord(owner, name, work, overRdma, bootId, controller);
  }

  /**
   * The same record for a later test, which reaches the target through its own volume and Secret.
   */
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
