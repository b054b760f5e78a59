package io.rdmabench.runner.storage.file;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.host.StorageServices;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.transport.SmbConnections;
import io.rdmabench.runner.storage.transport.StorageServicesReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Mounts NFS exports and SMB shares, and explains why a mount failed. */
record NetworkMounts(CleanupRecord record, StorageEnvironment environment, CommandRunner commands) {

  PrivateMount mount() {
    Path mountPoint;
    try {
      mountPoint =
          Files.createDirectories(environment.stateDirectory().resolve("mount")).toRealPath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return switch (record.work().target()) {
      case TargetSpec.Nfs nfs -> mount(nfs, mountPoint);
      case TargetSpec.Smb smb -> mount(smb, record.overRdma(), mountPoint, credentials());
      default -> throw new IllegalArgumentException(record.work().target().label());
    };
  }

  private PrivateMount mount(TargetSpec.Smb smb, boolean overRdma, Path mountPoint, String login) {
    // Without guest or a password, the helper would ask the terminal for one.
    String options =
        "vers=3.1.1,nosharesock,nosuid,nodev,noexec,"
            + (login.contains("password=") ? "credentials=/dev/stdin" : "guest")
            + (overRdma ? ",rdma" : "");
    Runnable tryOverTcp = () -> mount(smb, false, mountPoint, login).close();
    Function<CommandResult, StorageException> describe =
        failure -> describeFailure(smb, overRdma, failure, tryOverTcp);
    return PrivateMount.of(
        "mount.cifs", smb.label(), mountPoint, options, login, commands, describe);
  }

  /**
   * The mount is soft, so that I/O to a dead server fails and the mount can be removed. That risks
   * no data, since only the test's own file is written.
   */
  private PrivateMount mount(TargetSpec.Nfs nfs, Path mountPoint) {
    String family = nfs.server().contains(":") ? "6" : "";
    String options =
        (record.overRdma()
                ? "proto=rdma%s,port=%d".formatted(family, portOf(nfs))
                : "proto=tcp" + family)
            + ",soft,retry=0,retrans=1,timeo="
            + record.work().stallTimeout().toMillis() / 100
            + ",nolock,nosharecache,nosuid,nodev,noexec"
            + (nfs.version() == null ? "" : ",vers=" + nfs.version())
            + (nfs.connections() == null ? "" : ",nconnect=" + nfs.connections());
    Function<CommandResult, StorageException> describe =
        failure -> describeFailure(nfs, record.overRdma(), failure);
    return PrivateMount.of("mount.nfs", nfs.label(), mountPoint, options, "", commands, describe);
  }

  /** The credentials in the format of mount.cifs's credentials file. */
  private String credentials() {
    var text = new StringBuilder();
    for (String key : List.of("username", "password", "domain")) {
      Optional<String> credential = environment.smbCredential().apply(record.work(), key);
      credential.ifPresent(value -> text.append(key + "=" + value + "\n"));
    }
    return text.toString();
  }

  private static int portOf(TargetSpec.Nfs nfs) {
    return requireNonNullElse(nfs.port(), TargetSpec.Nfs.RDMA_PORT);
  }

  private static StorageException describeFailure(
      TargetSpec.Nfs nfs, boolean overRdma, CommandResult failure) {
    if (overRdma
        && failure.mentions(
            "incorrect mount option", "protocol is not supported", "Protocol not supported")
        && !StorageServicesReader.hasNfsOverRdma(SystemFiles.LIVE)) {
      return new StorageException(
          Cause.RdmaModuleMissing,
          "This host's kernel cannot load rpcrdma, the module that carries NFS over RDMA. "
              + failure.summary(),
          StorageServices.RPCRDMA_REMEDY);
    } else if (failure.mentions(
        "Connection refused", "timed out", "No route to host", "unreachable", "not connected")) {
      return new StorageException(
          Cause.StorageUnreachable,
          "%s does not answer NFS %s. %s"
              .formatted(
                  nfs.server(),
                  overRdma ? "over RDMA on port " + portOf(nfs) : "over TCP",
                  failure.summary()),
          overRdma
              ? "Check that this is its address on the RDMA network. "
                  + StorageServices.NFS_LISTENER_REMEDY
                  + " rdmabench inspect there says what is missing."
              : "Check that its NFS server is running.");
    } else if (failure.mentions("access denied", "No such file or directory", "not permitted")) {
      return new StorageException(
          Cause.StorageAccessDenied,
          "The server does not export %s to this host. %s".formatted(nfs.path(), failure.summary()),
          "Check the path and this host's RDMA address against exportfs -v on the server. Over RDMA"
              + " the export needs the option insecure on older kernels.");
    }
    return StorageException.setup(
        "%s could not be mounted. %s".formatted(nfs.label(), failure.summary()),
        "Check server and version, and read the kernel's log on this host.");
  }

  private static StorageException describeFailure(
      TargetSpec.Smb smb, boolean overRdma, CommandResult failure, Runnable tryOverTcp) {
    boolean builtWithout =
        SystemFiles.LIVE
            .text(SmbConnections.DEBUG_DATA)
            .flatMap(SmbConnections::builtWithSmbDirect)
            .equals(Optional.of(false));
    if (overRdma && builtWithout) {
      return new StorageException(
          Cause.RdmaModuleMissing,
          "This host's kernel was built without SMB Direct (CONFIG_CIFS_SMB_DIRECT), so it cannot"
              + " mount a share over RDMA.",
          "Use a kernel that has that option, or build its module cifs again with it. Debian's has"
              + " not.");
    } else if (failure.mentions("error(13)", "error(126)", "error(127)", "error(128)")) {
      return new StorageException(
          Cause.StorageAccessDenied,
          "%s refused the login to the share %s.".formatted(smb.server(), smb.share()),
          "Check username, password and domain in the Secret, or on the command line in"
              + " RDMABENCH_SMB_USERNAME, RDMABENCH_SMB_PASSWORD and RDMABENCH_SMB_DOMAIN.");
    } else if (failure.mentions(
        "error(111)",
        "error(112)",
        "error(113)",
        "error(115)",
        "could not connect",
        "Unable to find suitable address")) {
      return new StorageException(
          Cause.StorageUnreachable,
          "%s does not answer SMB. %s".formatted(smb.server(), failure.summary()),
          "Check its address, and that its SMB server is running.");
    } else if (failure.mentions("error(2)") && overRdma) {
      // The kernel gives the same error for a share that does not exist. In that case the
      // mount over TCP throws.
      tryOverTcp.run();
      return new StorageException(
          Cause.StorageUnreachable,
          "%s serves the share %s over TCP, and does not answer SMB Direct."
              .formatted(smb.server(), smb.share()),
          "Check that this is its address on the RDMA network. Samba has no SMB Direct; ksmbd and"
              + " Windows do. rdmabench inspect there says what is missing.");
    } else if (failure.mentions("error(2)")) {
      return StorageException.setup(
          "%s has no share %s.".formatted(smb.server(), smb.share()), "Check its name.");
    }
    return StorageException.setup(
        "%s could not be mounted. %s".formatted(smb.label(), failure.summary()),
        "Read the kernel's log on this host.");
  }
}
