package io.rdmabench.cli.plugin;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.cli.cluster.ApiErrors;
import io.rdmabench.cli.cluster.BenchmarkClient;
import io.rdmabench.cli.cluster.BenchmarkWatcher;
import io.rdmabench.cli.cluster.KubeOptions;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.command.Terminal;
import io.rdmabench.cli.output.ProgressLine;
import io.rdmabench.cli.output.ReportOutput;
import io.rdmabench.crds.RdmaBenchmark;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;

/**
 * A command that uses a cluster. It has kubectl's flags, and connects only when it first needs to.
 */
public abstract class ClusterCommand extends Subcommand {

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

  final ProgressLine progress() {
    return new ProgressLine(err(), Terminal.ERR.canRedraw());
  }

  final RdmaBenchmark awaitEnd(RdmaBenchmark benchmark, @Nullable Duration timeout)
      throws InterruptedException {
    return new BenchmarkWatcher(benchmarks(), progress(), InstantSource.system())
        .awaitEnd(benchmark, Optional.ofNullable(timeout));
  }

  /** The command that measures again what a benchmark or a saved report lacks. */
  static String rerunOf(String run, ReportOutput output) {
    return output.shell().repeating(List.of("rerun", run, "--failed"), KubeOptions.TO_REPEAT);
  }
}
