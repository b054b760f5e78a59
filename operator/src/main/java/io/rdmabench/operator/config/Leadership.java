package io.rdmabench.operator.config;

import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.rdmabench.operator.Cluster;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Lets one of several replicas act. */
@Singleton
final class Leadership {
  private static final String LEASE = "rdmabench-operator";

  /** A lone replica holds no lease, and so neither waits for one nor ends with the API server. */
  @Produces
  @Unremovable
  @Nullable LeaderElectionConfiguration configuration(Cluster cluster) {
    if (cluster.installation().replicas() < 2) {
      return null;
    }
    return LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(LEASE)
        .withLeaseNamespace(cluster.installation().namespace())
        .withLeaderCallbacks(
            new LeaderCallbacks(() -> cluster.setLeading(true), () -> resign(cluster), _ -> {}))
        .build();
  }

  /** The SDK would go on reconciling. The kubelet starts this replica again, as a standby. */
  private static void resign(Cluster cluster) {
    cluster.setLeading(false);
    Quarkus.asyncExit(1);
  }
}
