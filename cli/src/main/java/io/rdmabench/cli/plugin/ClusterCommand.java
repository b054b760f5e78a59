package io.rdmabench.cli.plugin;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.cli.cluster.ApiErrors;
import io.rdmabench.cli.cluster.BenchmarkClient;
import io.rdmabench.cli.cluster.BenchmarkWatcher;
import io.rdmabench.cli.cluster.KubeOptions;
import io.rdmabench.cli.cluster.ProgressLine;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.Terminal;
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
public abstract class ClusterCommand implements Callable<Integer> {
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

  public final KubernetesClient client() {
    if (client == null) {
      client = kube.connect();
    }
    return client;
  }

  final BenchmarkClient benchmarks() {
    return new BenchmarkClient(client());
  }

  final PrintWriter out() {
    return requireNonNull(command).commandLine().getOut();
  }

  final ProgressLine progress() {
    return new ProgressLine(
        requireNonNull(command).commandLine().getErr(), Terminal.ERR.canRedraw());
  }

  final RdmaBenchmark awaitEnd(RdmaBenchmark benchmark, @Nullable Duration timeout)
      throws InterruptedException {
    return new BenchmarkWatcher(benchmarks(), progress(), InstantSource.system())
        .awaitEnd(benchmark, Optional.ofNullable(timeout));
  }
}
