package io.rdmabench.analysis.plan;

import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A storage test that has been checked.
 *
 * @param clients empty where every node but the server is one
 * @param verbs what is measured against the server, where it is a node of the run
 */
public record StoragePlan(
    StorageWork work,
    List<String> clients,
    @Nullable String serverNode,
    boolean allAtOnce,
    boolean comparesTcp,
    List<Workload> verbs,
    List<ProfileThreshold> thresholds) {

  /**
   * One pass mark. IOPS take the place of a message rate.
   *
   * @param profile absent, like operation, where it covers all
   */
  public record ProfileThreshold(
      SpecThreshold.Kind kind,
      double value,
      @Nullable String profile,
      StorageTestSpec.@Nullable Operation operation) {
    public boolean covers(FioProfile measured) {
      return (profile == null || profile.equals(measured.name()))
          && (operation == null || operation == measured.operation());
    }

    public String field() {
      return kind == SpecThreshold.Kind.MIN_MESSAGES_PER_SECOND ? "minIops" : kind.field();
    }
  }

  public String name() {
    return work.test();
  }

  /** The layers that fio measures, in order. */
  public List<StorageLayer> layers() {
    return Stream.of(StorageLayer.Rdma, StorageLayer.Tcp, StorageLayer.ServerDisk)
        .filter(
            layer ->
                layer == StorageLayer.Rdma
                    || (layer == StorageLayer.Tcp ? comparesTcp : work.serverDirectory() != null))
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
