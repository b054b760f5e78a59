package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a storage test measures. A privileged runner puts these values into mount options and kernel
 * interfaces, so no pattern allows a comma, a control character or a leading hyphen.
 */
public sealed interface TargetSpec {
  String HOST = "^[A-Za-z0-9:][-A-Za-z0-9.:]*$";
  String PATH = "^/[^,\\x00-\\x1f]*$";
  String OBJECT_NAME = "^[a-z0-9][-a-z0-9.]*$";

  /** The label, with the value "true", that lets benchmarks use a claim or a Secret. */
  String OFFER_LABEL = "rdmabench.io/storage-test";

  /** The kinds of target, as the report names them. */
  enum Kind {
    Claim,
    StorageClass,
    Nfs,
    Smb,
    Nvme,
    Iser,
    Directory;

    /** The field of a storage test that takes such a target. */
    public String field() {
      return name().substring(0, 1).toLowerCase(Locale.ROOT) + name().substring(1);
    }
  }

  default Kind kind() {
    return Kind.valueOf(getClass().getSimpleName());
  }

  /** The name that people use, such as {@code 192.0.2.7:/export}. */
  default String label() {
    return switch (this) {
      case Claim claim -> "claim " + claim.name();
      case StorageClass storageClass -> "storage class " + storageClass.name();
      case Nfs nfs when nfs.server().contains(":") -> "[" + nfs.server() + "]:" + nfs.path();
      case Nfs nfs -> nfs.server() + ":" + nfs.path();
      case Smb smb -> "//" + smb.server() + "/" + smb.share();
      case Nvme nvme -> nvme.subsystem() + " at " + nvme.server();
      case Iser iser -> iser.target() + " at " + iser.server();
      case Directory directory -> directory.path();
    };
  }

  /** A target that the runner itself mounts or connects to. */
  sealed interface Remote extends TargetSpec {
    String server();
  }

  /** A block device. It is only read, unless the spec allows overwriting it. */
  sealed interface Block extends Remote {
    @Nullable Overwrite overwrite();
  }

  /** An existing PersistentVolumeClaim. */
  record Claim(
      @JsonPropertyDescription(
              "The claim's name. It must have the label rdmabench.io/storage-test=true, and be"
                  + " ReadWriteMany unless the test has one client.")
          @Required
          @Pattern(OBJECT_NAME) @Size(max = 253) String name)
      implements TargetSpec {}

  /** A storage class, from which each runner gets a new volume. */
  record StorageClass(
      @JsonPropertyDescription("The storage class's name.")
          @Required
          @Pattern(OBJECT_NAME) @Size(max = 253) String name)
      implements TargetSpec {}

  /** An NFS export. */
  record Nfs(
      @JsonPropertyDescription("The server's address on the RDMA network, or a name for it.")
          @Required
          @Pattern(HOST) @Size(max = 253) String server,
      @JsonPropertyDescription(
              "The exported directory, or one under it. The runner must be able to write there.")
          @Required
          @Pattern(PATH) @Size(max = 1024) String path,
      @JsonPropertyDescription("The server's RDMA port. Default: 20049.") @Min(1) @Max(65535) @Nullable Integer port,
      @JsonPropertyDescription(
              "\"3\", \"4.0\", \"4.1\" or \"4.2\". Default: the highest that both ends know.")
          @Pattern("^(3|4\\.[012])$") @Size(max = 3) @Nullable String version,
      @JsonPropertyDescription("Connections to the server, as in nconnect. Default: 1.")
          @Min(1) @Max(16) @Nullable Integer connections)
      implements Remote {
    public static final int RDMA_PORT = 20049;
  }

  /** An SMB share. */
  record Smb(
      @JsonPropertyDescription("The server's address on the RDMA network, or a name for it.")
          @Required
          @Pattern(HOST) @Size(max = 253) String server,
      @JsonPropertyDescription("The share's name.")
          @Required
          @Pattern("^[^-,/\\\\\\x00-\\x1f][^,/\\\\\\x00-\\x1f]*$") @Size(max = 80) String share,
      @JsonPropertyDescription(
              "The Secret to log in with. The command line reads RDMABENCH_SMB_USERNAME and"
                  + " RDMABENCH_SMB_PASSWORD instead. Default: as a guest.")
          @Nullable Secret secret)
      implements Remote {}

  /** A Secret in the chart's namespace. */
  record Secret(
      @JsonPropertyDescription(
              "Its name. It must have the label rdmabench.io/storage-test=true and the keys"
                  + " username and password, and may have domain.")
          @Required
          @Pattern(OBJECT_NAME) @Size(max = 253) String name) {}

  /** An NVMe-oF namespace. */
  record Nvme(
      @JsonPropertyDescription("The target's address on the RDMA network, or a name for it.")
          @Required
          @Pattern(HOST) @Size(max = 253) String server,
      @JsonPropertyDescription("The subsystem's NQN.")
          @Required
          @Pattern("^[A-Za-z0-9][-A-Za-z0-9.:_]*$") @Size(max = 223) String subsystem,
      @JsonPropertyDescription("The target's port. Default: 4420.") @Min(1) @Max(65535) @Nullable Integer port,
      @JsonPropertyDescription("The namespace's ID. Default: 1.") @Min(1) @Max(Integer.MAX_VALUE) @Nullable Integer namespaceId,
      @JsonPropertyDescription("Allows writes, which destroy what the device holds.")
          @Nullable Overwrite overwrite)
      implements Block {}

  /** An iSCSI logical unit. */
  record Iser(
      @JsonPropertyDescription("The portal's address on the RDMA network, or a name for it.")
          @Required
          @Pattern(HOST) @Size(max = 253) String server,
      @JsonPropertyDescription("The target's IQN.")
          @Required
          @Pattern("^[A-Za-z0-9][-A-Za-z0-9.:_]*$") @Size(max = 223) String target,
      @JsonPropertyDescription("The portal's port. Default: 3260.") @Min(1) @Max(65535) @Nullable Integer port,
      @JsonPropertyDescription("The logical unit's number. Default: 0.") @Min(0) @Max(16383) @Nullable Integer lun,
      @JsonPropertyDescription("Allows writes, which destroy what the device holds.")
          @Nullable Overwrite overwrite)
      implements Block {}

  /** Names the one device that may be written to. */
  record Overwrite(
      @JsonPropertyDescription(
              "The device's world-wide ID, as a run that only reads reports it. A device that holds"
                  + " a file system or a partition table, or is in use, is refused all the same.")
          @Required
          @Size(min = 1, max = 512) String wwid) {}

  /** A directory of the host that runs the command line. */
  record Directory(
      @JsonPropertyDescription("Its absolute path.")
          @Required
          @Pattern("^/[^\\x00-\\x1f]*$") @Size(max = 1024) String path)
      implements TargetSpec {}
}
