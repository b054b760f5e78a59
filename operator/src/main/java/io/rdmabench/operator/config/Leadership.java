package io.rdmabench.operator.config;

import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Lets one of several replicas act. */
@Singleton
public final class Leadership {
  private static final String LEASE = "rdmabench-operator";

  private final OperatorConfig config;
  private volatile boolean leading;

  public Leadership(OperatorConfig config) {
    this.config = config;
    leading = config.replicas() < 2;
  }

  public boolean isLeading() {
    return leading;
  }

  /** A single replica takes no lease, so it neither waits for one nor exits in an API outage. */
  @Produces
  @Unremovable
  @Nullable LeaderElectionConfiguration leaderElection() {
    if (config.replicas() < 2) {
      return null;
    }
    return LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(LEASE)
        .withLeaseNamespace(config.namespace())
        .withLeaderCallbacks(new LeaderCallbacks(() -> leading = true, this::resign, _ -> {}))
        .build();
  }

  /** Exits, since the SDK would go on reconciling. The replica then restarts as a standby. */
  private void resign() {
    leading = false;
    Quarkus.asyncExit(1);
  }
}
