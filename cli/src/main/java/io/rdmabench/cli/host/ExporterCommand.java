package io.rdmabench.cli.host;

import static java.util.Objects.requireNonNullElseGet;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.host.ResourceUsageReader;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Serves this host's RDMA resource usage and port counters to Prometheus. */
@Command(
    name = "exporter",
    description =
        "Serves this host's RDMA resource usage and port counters to Prometheus, at /metrics, until"
            + " it is stopped.")
public final class ExporterCommand extends Subcommand {
  private static final int DEFAULT_PORT = 9479;

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS[:PORT]",
      description = "Where to listen. Default: 127.0.0.1, port " + DEFAULT_PORT + ".")
  private String listen = "127.0.0.1";

  @Option(
      names = "--node",
      paramLabel = "NAME",
      description = "The value of the label node. Default: this host's name.")
  private @Nullable String node;

  @Override
  public Integer call() throws InterruptedException {
    InetSocketAddress address = FlagValues.listenAddress(listen, DEFAULT_PORT);
    var registry = new CollectorRegistry();
    registry.register(
        new HostMetrics(
            SystemFiles.LIVE,
            requireNonNullElseGet(node, ThisHost::name),
            new ResourceUsageReader()::read));
    try (var server = new HTTPServer(address, registry, /* daemon= */ true)) {
      log(
          "Serving http://%s/metrics"
              .formatted(new ControlAddress(address.getHostString(), server.getPort()).label()));
      Thread.currentThread().join();
    } catch (IOException e) {
      throw new CommandException(
          "Cannot listen on %s: %s. Choose another address or port with --listen."
              .formatted(listen, e.getMessage()));
    }
    return 0;
  }
}
