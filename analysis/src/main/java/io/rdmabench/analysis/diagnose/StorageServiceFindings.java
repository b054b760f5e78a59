package io.rdmabench.analysis.diagnose;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.StorageServices;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says whether a host offers NFS and SMB over RDMA, what is missing if not, and which of its mounts
 * use RDMA.
 */
public final class StorageServiceFindings {
  private StorageServiceFindings() {}

  public static List<Finding> of(String node, StorageServices services) {
    return Stream.of(
            Optional.ofNullable(services.nfs()).map(nfs -> ofNfs(node, nfs)),
            Optional.ofNullable(services.smb()).map(smb -> ofSmb(node, smb)),
            ofMounts(node, services.mounts()))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Finding ofNfs(String node, StorageServices.NfsServer nfs) {
    Subject subject = Subject.node(node);
    if (!nfs.rdmaPorts().isEmpty()) {
      return Reason.RdmaOffered.about(
          subject,
          "%s offers NFS over RDMA on port %s."
              .formatted(node, Words.list(nfs.rdmaPorts().stream().map(String::valueOf).toList())),
          "Clients mount it with proto=rdma,port=%d.".formatted(nfs.rdmaPorts().getFirst()));
    }
    return nfs.rdmaModuleLoaded()
        ? Reason.RdmaNotOffered.about(
            subject,
            "The NFS server of %s does not listen for RDMA.".formatted(node),
            StorageServices.NFS_LISTENER_REMEDY)
        : Reason.RdmaNotOffered.about(
            subject,
            "The NFS server of %s does not listen for RDMA, and the module rpcrdma is not loaded."
                .formatted(node),
            StorageServices.RPCRDMA_REMEDY + " " + StorageServices.NFS_LISTENER_REMEDY);
  }

  private static Finding ofSmb(String node, StorageServices.SmbServer smb) {
    Subject subject = Subject.node(node);
    if (smb.program() == StorageServices.SmbServer.Program.Samba) {
      return Reason.RdmaNotOffered.about(
          subject,
          "The SMB server of %s is Samba, which has no SMB Direct.".formatted(node),
          "Serve the share with the kernel's server, ksmbd.");
    } else if (!Boolean.TRUE.equals(smb.builtWithSmbDirect())) {
      return Reason.RdmaNotOffered.about(
          subject,
          "The SMB server of %s, ksmbd, %s SMB Direct."
              .formatted(
                  node,
                  smb.builtWithSmbDirect() == null
                      ? "is built into the kernel, and cannot be seen to have"
                      : "was built without"),
          "Use a kernel with CONFIG_SMB_SERVER_SMBDIRECT, or build the module again with it.");
    }
    return smb.running()
        ? Reason.RdmaOffered.about(
            subject,
            "%s offers SMB Direct, through ksmbd.".formatted(node),
            "Clients mount it with rdma,vers=3.1.1.")
        : Reason.RdmaNotOffered.about(
            subject,
            "The SMB server of %s, ksmbd, has SMB Direct and is not running.".formatted(node),
            "Start ksmbd.mountd.");
  }

  private static Optional<Finding> ofMounts(
      String node, List<StorageServices.NetworkMount> mounts) {
    String listed =
        mounts.stream()
            .collect(
                groupingBy(
                    mount -> mount.carrier().transport(),
                    TreeMap::new,
                    mapping(StorageServices.NetworkMount::path, Collectors.toList())))
            .entrySet()
            .stream()
            .map(
                group ->
                    switch (group.getKey()) {
                          case Rdma -> " On RDMA: ";
                          case Tcp, Local -> " Not on RDMA: ";
                          case Unknown -> " Unknown: ";
                        }
                        + Words.list(group.getValue())
                        + ".")
            .collect(joining());
    return mounts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Reason.MountTransports.about(
                Subject.node(node),
                "%s has %s.%s"
                    .formatted(node, Figures.count(mounts.size(), "network mount"), listed),
                "To measure one and prove what carries it: rdmabench run --directory PATH"));
  }
}
