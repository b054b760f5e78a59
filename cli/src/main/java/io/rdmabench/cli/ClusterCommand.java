package io.rdmabench.cli;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.cli.cluster.ApiErrors;
import io.rdmabench.cli.cluster.Benchmarks;
import io.rdmabench.cli.cluster.CommandException;
import io.rdmabench.cli.cluster.Follower;
import io.rdmabench.cli.cluster.KubeOptions;
import io.rdmabench.cli.cluster.Progress;
import io.rdmabench.crds.RdmaBenchmark;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Model.CommandSpec;

/**
 * What the commands that use a cluster share: kubectl's flags, and a client that is made only if it
 * is needed.
 */
abstract class ClusterCommand implements Callable<Integer> {
  @CommandLine.Spec private @Nullable CommandSpec command;

  @ArgGroup(validate = false, heading = KubeOptions.HEADING)
  KubeOptions kube = new KubeOptions();

  private @Nullable KubernetesClient client;

  /** Returns the exit code. */
  abstract int execute() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    try {
      return execute();
    } catch (KubernetesClientException e) {
      throw new CommandException(ApiErrors.explain(e));
    } finally {
      if (client != null) {
        client.close();
      }
    }
  }

  final KubernetesClient client() {
    if (client == null) {
      client = kube.connect();
    }
    return client;
  }

  final Benchmarks benchmarks() {
    return new Benchmarks(client());
  }

  final PrintWriter out() {
    return requireNonNull(command).commandLine().getOut();
  }

  final Progress progress() {
    return new Progress(requireNonNull(command).commandLine().getErr(), Terminal.ERR.canRedraw());
  }

  final RdmaBenchmark untilEnd(RdmaBenchmark benchmark, @Nullable Duration timeout)
      throws InterruptedException {
    return new Follower(benchmarks(), progress(), InstantSource.system())
        .untilEnd(benchmark, Optional.ofNullable(timeout));
  }
}
