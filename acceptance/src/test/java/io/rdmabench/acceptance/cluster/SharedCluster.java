package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The one cluster of all {@link Cases}. It starts with the first of them, and ends with JUnit. */
final class SharedCluster implements BeforeAllCallback {
  private static Path folder;
  private static CompletableFuture<SimulatedCluster> cluster;

  /** A start that has failed is not tried again. */
  static synchronized SimulatedCluster get() {
    if (cluster == null) {
      cluster = CompletableFuture.supplyAsync(SharedCluster::install, Runnable::run);
    }
    return cluster.join();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .computeIfAbsent(SharedCluster.class, _ -> (AutoCloseable) SharedCluster::remove);
  }

  private static SimulatedCluster install() {
    try {
      folder = Files.createTempDirectory("rdmabench-cluster");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new SimulatedCluster(
        folder,
        "operator.labelNodes=true",
        "operator.busyExemptPods[0].matchLabels.app=slurmd",
        "storage.allowedTargets={claim,storageClass,nfs,smb}",
        "access.readers[0].kind=User,access.readers[0].name=reader",
        "access.submitters[0].kind=User,access.submitters[0].name=submitter");
  }

  private static synchronized void remove() {
    if (cluster == null) {
      return;
    }
    try (SimulatedCluster ending = cluster.join()) {
      nothingWasForbiddenOrLoggedAsAFault(ending);
    } finally {
      cluster = null;
      Command.of("rm", "-rf", "--one-file-system", folder).run().ok();
    }
  }

  private static void nothingWasForbiddenOrLoggedAsAFault(SimulatedCluster ending) {
    assertThat(ending.operator().log()).doesNotContain(" ERROR ");
    assertThat(ending.controlPlane().requests())
        .isNotEmpty()
        // One case has Pod Security refuse pods.
        .filteredOn(
            request -> !(request.verb().equals("create") && request.uri().endsWith("/pods")))
        .noneMatch(request -> request.code() == 403);
  }
}
