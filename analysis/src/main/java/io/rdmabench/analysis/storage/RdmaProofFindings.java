package io.rdmabench.analysis.storage;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Reports each client whose traffic was not shown to use RDMA. NotOnRdma takes precedence. */
final class RdmaProofFindings {
  private RdmaProofFindings() {}

  static List<Finding> of(List<StorageMeasurement> measured) {
    Map<String, Finding> byClient = new LinkedHashMap<>();
    for (StorageMeasurement each : measured) {
      if (!each.provesRdma()) {
        byClient.merge(
            each.node(),
            each.onRdma() == null ? unproved(each) : notOnRdma(each),
            BinaryOperator.minBy(Reason.WORST_FIRST));
      }
    }
    return List.copyOf(byClient.values());
  }

  private static Finding notOnRdma(StorageMeasurement measured) {
    StorageTransport kernel = measured.proof().kernel();
    String how =
        switch (kernel.transport()) {
          case Tcp -> "went over TCP, not RDMA";
          case Local -> "crossed no RDMA network";
          case Rdma, Unknown -> "did not go over RDMA";
        };
    return Reason.NotOnRdma.about(subject(measured), message(measured, how), remedy(kernel));
  }

  private static Finding unproved(StorageMeasurement measured) {
    return Reason.RdmaUnproved.about(
        subject(measured),
        message(measured, "cannot be shown to have gone over RDMA"),
        "Measure from an idle host other than the server, whose RDMA ports and their counters are"
            + " in /sys/class/infiniband. "
            + (measured.proof().kernel().protocol().equals("lustre")
                ? "Lustre may send its data by another network than it names: lnetctl net show -v"
                    + " counts each one's messages."
                : "With several paths, check which of them carries the data."));
  }

  /** Names the target too, since a volume's mount options are not the node's fault. */
  private static Subject subject(StorageMeasurement measured) {
    return StorageJudge.subject(measured.test(), measured.node(), measured.target().name());
  }

  private static String message(StorageMeasurement measured, String how) {
    Long rdmaBytes = measured.proof().rdmaBytes();
    return "%s: the traffic between %s and %s %s. %s %s"
        .formatted(
            measured.test(),
            measured.node(),
            measured.target().name(),
            how,
            measured.proof().kernel().evidence(),
            rdmaBytes == null
                ? "No RDMA port's counters could be read."
                : "The RDMA ports moved %s%s while fio moved %s."
                    .formatted(
                        measured.proof().fromPackets() ? "at most " : "",
                        Sizes.formatRounded(rdmaBytes),
                        Sizes.formatRounded(measured.figures().bytes())));
  }

  private static String remedy(StorageTransport kernel) {
    return switch (kernel.protocol()) {
      case "nfs", "nfs4" ->
          "Mount it with proto=rdma,port=20049: for a volume, in the mountOptions of its"
              + " PersistentVolume or storage class. NFS 4.1 and later share one connection to a"
              + " server, so first unmount any mount of it over TCP.";
      case "cifs", "smb3" -> "Mount it with the options rdma,vers=3.1.1.";
      case "lustre" ->
          "Give LNet an o2ib network (lnetctl net add --net o2ib --if INTERFACE), and mount the"
              + " servers' @o2ib identifiers.";
      case "nvme" -> "Disconnect the paths over TCP, and connect with --transport=rdma.";
      case "iscsi" -> "Log out of the sessions over TCP, and log in with the interface iser.";
      default ->
          "Check that this is the storage that you meant, that it is mounted, and that its client"
              + " is set to use RDMA.";
    };
  }
}
