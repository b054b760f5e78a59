package io.rdmabench.analysis.diagnose;

import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.StorageServices;
import io.rdmabench.model.host.StorageServices.NetworkMount;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Reports whether a host offers NFS and SMB over RDMA, and which of its mounts use RDMA. */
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
    if (!nfs.rdmaPorts().isEmpty()) {
      return Reason.RdmaOffered.about(
          Subject.node(node),
          "%s offers NFS over RDMA on port %s.".formatted(node, Words.list(nfs.rdmaPorts())),
          "Clients mount it with proto=rdma,port=%d.".formatted(nfs.rdmaPorts().getFirst()));
    }
    String message = "The NFS server of %s does not listen for RDMA".formatted(node);
    String remedy = StorageServices.NFS_LISTENER_REMEDY;
    if (!nfs.rdmaModuleLoaded()) {
      message += ", and the module rpcrdma is not loaded";
      remedy = StorageServices.RPCRDMA_REMEDY + " " + remedy;
    }
    return Reason.RdmaNotOffered.about(Subject.node(node), message + ".", remedy);
  }

  private static Finding ofSmb(String node, StorageServices.SmbServer smb) {
    String why;
    String remedy =
        "Use a kernel with CONFIG_SMB_SERVER_SMBDIRECT, or build the module again with it.";
    if (smb.program() == StorageServices.SmbServer.Program.Samba) {
      why = " is Samba, which has no SMB Direct.";
      remedy = "Serve the share with the kernel's server, ksmbd.";
    } else if (smb.builtWithSmbDirect() == null) {
      why = ", ksmbd, is built into the kernel, and cannot be seen to have SMB Direct.";
    } else if (!smb.builtWithSmbDirect()) {
      why = ", ksmbd, was built without SMB Direct.";
    } else if (!smb.running()) {
      why = ", ksmbd, has SMB Direct and is not running.";
      remedy = "Start ksmbd.mountd.";
    } else {
      return Reason.RdmaOffered.about(
          Subject.node(node),
          "%s offers SMB Direct, through ksmbd.".formatted(node),
          "Clients mount it with rdma,vers=3.1.1.");
    }
    return Reason.RdmaNotOffered.about(
        Subject.node(node), "The SMB server of " + node + why, remedy);
  }

  private static Finding ofMounts(String node, List<NetworkMount> mounts) {
    var message =
        new StringBuilder(
            "%s has %s.".formatted(node, Figures.count(mounts.size(), "network mount")));
    var byTransport = mounts.stream().collect(groupingBy(mount -> mount.carrier().transport()));
    for (var group : new TreeMap<>(byTransport).entrySet()) {
      String heading =
          switch (group.getKey()) {
            case Rdma -> "On RDMA";
            case Tcp, Local -> "Not on RDMA";
            case Unknown -> "Unknown";
          };
      List<String> paths = group.getValue().stream().map(NetworkMount::path).toList();
      message.append(" %s: %s.".formatted(heading, Words.list(paths)));
    }
    return Reason.MountTransports.about(Subject.node(node), message.toString());
  }
}
