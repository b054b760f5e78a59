package io.rdmabench.analysis.plan;

import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.Workload;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A storage test that has been validated, with its defaults filled in.
 *
 * @param clients empty if every node but the server is a client
 * @param verbs the workloads of plain RDMA to the server, if that is a node of the run
 * @param thresholds those of its expectations, in which IOPS take the place of a message rate
 */
public record StoragePlan(
    StorageWork work,
    List<String> clients,
    @Nullable String serverNode,
    boolean allAtOnce,
    boolean comparesTcp,
    List<Workload> verbs,
    Map<FioProfile, List<SpecThreshold>> thresholds) {

  public List<SpecThreshold> thresholdsOf(FioProfile profile) {
    return thresholds.getOrDefault(profile, List.of());
  }

  public String name() {
    return work.test();
  }

  /** The layers that fio measures, in order. */
  public List<StorageLayer> layers() {
    return Stream.of(StorageLayer.Rdma, StorageLayer.Tcp, StorageLayer.ServerDisk)
        .filter(layer -> layer != StorageLayer.Tcp || comparesTcp)
        .filter(layer -> layer != StorageLayer.ServerDisk || work.serverDirectory() != null)
        .toList();
  }

  /** Whether this node may turn out to be a client. */
  public boolean mayRunOn(String node) {
    return clients.isEmpty() ? !node.equals(serverNode) : clients.contains(node);
  }

  Stream<String> namedNodes() {
    return Stream.concat(clients.stream(), Stream.ofNullable(serverNode));
  }
}
