package io.rdmabench.analysis.diagnose;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.StorageServices;
import io.rdmabench.model.host.StorageServices.NetworkMount;
import io.rdmabench.model.host.StorageTransport.TransportType;
import java.util.ArrayList;
import java.util.List;

/**
 * Says whether a host offers NFS and SMB over RDMA, what is missing if not, and which of its mounts
 * use RDMA.
 */
public final class StorageServiceFindings {
  private StorageServiceFindings() {}

  public static List<Finding> of(String node, StorageServices services) {
    var findings = new ArrayList<Finding>();
    if (services.nfs() != null) {
      findings.add(ofNfs(node, services.nfs()));
    }
    if (services.smb() != null) {
      findings.add(ofSmb(node, services.smb()));
    }
    if (!services.mounts().isEmpty()) {
      findings.add(ofMounts(node, services.mounts()));
    }
    return findings;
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

  private static Finding ofMounts(String node, List<NetworkMount> mounts) {
    var message =
        new StringBuilder(
            "%s has %s.".formatted(node, Figures.count(mounts.size(), "network mount")));
    for (TransportType type : TransportType.values()) {
      List<String> paths =
          mounts.stream()
              .filter(mount -> mount.carrier().transport() == type)
              .map(NetworkMount::path)
              .toList();
      String heading =
          switch (type) {
            case Rdma -> "On RDMA";
            case Tcp, Local -> "Not on RDMA";
            case Unknown -> "Unknown";
          };
      if (!paths.isEmpty()) {
        message.append(" %s: %s.".formatted(heading, Words.list(paths)));
      }
    }
    return Reason.MountTransports.about(Subject.node(node), message.toString());
  }
}
