package io.rdmabench.model.storage;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.units.Sizes;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a runner needs to know of a storage test. Cleanup records on hosts hold it as JSON.
 *
 * @param profiles in the order in which they are measured
 * @param serverDirectory where the server measures its own disk, if the test asks for that
 */
public record StorageWork(
    String test,
    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
        @JsonSubTypes({
          @JsonSubTypes.Type(TargetSpec.Claim.class),
          @JsonSubTypes.Type(TargetSpec.StorageClass.class),
          @JsonSubTypes.Type(TargetSpec.Nfs.class),
          @JsonSubTypes.Type(TargetSpec.Smb.class),
          @JsonSubTypes.Type(TargetSpec.Nvme.class),
          @JsonSubTypes.Type(TargetSpec.Iser.class),
          @JsonSubTypes.Type(TargetSpec.Directory.class)
        })
        TargetSpec target,
    List<FioProfile> profiles,
    long sizeBytes,
    Duration duration,
    Duration stallTimeout,
    @Nullable String serverDirectory) {

  /** Where a runner pod finds each test's volume, or its Secret, under the test's name. */
  public static final String VOLUMES = "/mnt/rdmabench";

  /**
   * Where a runner pod mounts its node's root file system, whose programs connect block targets.
   */
  public static final String NODE_ROOT = "/host";

  /** Where a host keeps its cleanup records, which survive pods and reboots. */
  public static final String STATE_DIRECTORY = "/var/lib/rdmabench";

  /** Timeouts allow for storage that is this slow. */
  private static final long SLOWEST_BYTES_PER_SECOND = Sizes.MIB;

  /** How long it may take to write the whole file once. */
  public Duration fillTimeout() {
    return stallTimeout.plusSeconds(sizeBytes / SLOWEST_BYTES_PER_SECOND);
  }

  /** How long one run of fio may take, including the I/O that is in flight at its end. */
  public Duration fioTimeout(FioProfile profile) {
    return duration
        .plus(stallTimeout)
        .plusSeconds(Math.min(profile.bytesInFlight(), sizeBytes) / SLOWEST_BYTES_PER_SECOND);
  }

  /** The free space that a client needs: its file, and some for the file system's other users. */
  public long requiredFreeBytes() {
    return sizeBytes + sizeBytes / 10 + 16 * Sizes.MIB;
  }

  /** The same profiles, as the server runs them on its own disk. */
  public StorageWork onServerDisk() {
    return new StorageWork(
        test,
        new TargetSpec.Directory(requireNonNull(serverDirectory)),
        profiles,
        sizeBytes,
        duration,
        stallTimeout,
        null);
  }
}
