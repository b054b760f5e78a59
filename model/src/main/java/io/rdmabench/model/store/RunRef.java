package io.rdmabench.model.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/**
 * Names the Kubernetes objects of one run. The names hold the benchmark's UID, so that a new
 * benchmark of the same name shares nothing with the old.
 *
 * @param namespace the chart's namespace, which holds them all
 */
public record RunRef(String benchmark, String uid, String namespace) {
  public static final String RUN_LABEL = "rdmabench.io/run";
  public static final String ROLE_LABEL = "rdmabench.io/role";

  /** What an object holds. */
  public enum Role {
    RUNNER,
    TOKEN,
    CHECKPOINT,
    ASSIGNMENT,
    STATE,
    RESULTS,
    STORAGE,
    SURVEY,
    THRESHOLDS,
    GRADES,
    NODE_SUMMARIES,
    FINDINGS,
    LOGS;

    /** The value of {@link #ROLE_LABEL}. Stored runs have it, so it never changes. */
    public String label() {
      return switch (this) {
        case CHECKPOINT -> "ledger";
        case THRESHOLDS -> "marks";
        case NODE_SUMMARIES -> "digest";
        default -> name().toLowerCase(Locale.ROOT);
      };
    }
  }

  /** The name of the run's one object in this role. */
  public String name(Role role) {
    return "rdmabench-%s-%s".formatted(uid, role.label());
  }

  /** The name of a node's object in this role. It holds a hash, since node names can be long. */
  public String name(Role role, String node) {
    return name(role) + "-" + UUID.nameUUIDFromBytes(node.getBytes(UTF_8)).toString().substring(24);
  }

  public String name(Role role, int number) {
    return name(role) + "-" + number;
  }

  public String name(Role role, String node, int chunk) {
    return name(role, node) + "-" + chunk;
  }

  /**
   * Throws unless the node's own runner wrote the object of this name. The chart's admission policy
   * restricts each runner to its own names, but cannot check what it stores there.
   */
  public void requireAuthor(String objectName, Role role, String node) {
    if (!objectName.startsWith(name(role, node))) {
      throw new IllegalStateException(
          "The ConfigMap %s speaks for %s, whose runner did not write it."
              .formatted(objectName, node));
    }
  }

  /** The labels of the run's objects in this role. */
  public Map<String, String> labels(Role role) {
    return Map.of(RUN_LABEL, uid, ROLE_LABEL, role.label());
  }

  public String labelSelector(Role role) {
    return "%s=%s,%s=%s".formatted(RUN_LABEL, uid, ROLE_LABEL, role.label());
  }

  /** Metadata with the labels of the role, and with the benchmark as the owner. */
  public ObjectMeta metadata(Role role, String name) {
    return new ObjectMetaBuilder()
        .withName(name)
        .withNamespace(namespace)
        .addToLabels(labels(role))
        .addNewOwnerReference()
        .withApiVersion(RdmaBenchmark.API_VERSION)
        .withKind(RdmaBenchmark.KIND)
        .withName(benchmark)
        .withUid(uid)
        .withController(true)
        .endOwnerReference()
        .build();
  }

  /** A body for server-side apply. The UID keeps it from a later resource of the same name. */
  public RdmaBenchmark statusPatch(BenchmarkStatus status) {
    var patch = new RdmaBenchmark();
    patch.setMetadata(new ObjectMetaBuilder().withName(benchmark).withUid(uid).build());
    patch.setStatus(status);
    return patch;
  }
}
