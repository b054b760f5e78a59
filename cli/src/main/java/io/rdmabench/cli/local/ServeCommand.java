package io.rdmabench.cli.local;

import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.cli.host.ThisHost;
import io.rdmabench.cli.input.FlagValues;
import io.rdmabench.cli.input.PeerOptions;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.agent.MemoryBudget;
import io.rdmabench.runner.agent.PeerServer;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.host.ethernet.LldpListener;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The server side of a run between two hosts. */
@Command(
    name = "serve",
    description = {
      "Answers rdmabench run --peer, until it is stopped.",
      "It takes its token from RDMABENCH_TOKEN, or makes one up and prints it."
    })
public final class ServeCommand extends Subcommand {
  /** Four for each port of the largest host. */
  private static final int MAX_CLIENTS = 4 * RailSpec.MAX_RAILS;

  @Mixin private final PeerOptions peer = new PeerOptions();

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS[:PORT]",
      description =
          "Where to listen. Default: every address, port " + ControlListener.DEFAULT_PORT + ".")
  private @Nullable String listen;

  @Option(
      names = "--allow-directory",
      paramLabel = "DIRECTORY",
      description =
          "Lets a client's storage test measure this host's own disk there"
              + " (compare.serverDirectory). It may be repeated. Default: nowhere.")
  private List<Path> directories = List.of();

  @Option(
      names = "--max-memory",
      paramLabel = "SIZE",
      description =
          "The most memory, a GPU's included, that all clients together may make this host pin."
              + " Default: ${DEFAULT-VALUE}.")
  private String maxMemory = "4Gi";

  @Override
  public Integer call() throws InterruptedException {
    InetSocketAddress socket =
        listen == null
            ? new InetSocketAddress(ControlListener.DEFAULT_PORT)
            : FlagValues.listenAddress(listen, ControlListener.DEFAULT_PORT);
    var memory = new MemoryBudget(maxMemoryBytes());
    Host host = ThisHost.read();
    String token = PeerOptions.givenToken().orElseGet(PeerOptions::newToken);

    var control = new ControlConfig(token, peer.timeout());
    try (var lldp = LldpListener.start(host);
        var listener =
            ControlListener.start(
                socket,
                control,
                PeerServer.forAnyRun(
                    () -> lldp.addTo(ThisHost.read()), directories, memory, this::log),
                MAX_CLIENTS,
                this::log)) {
      host.unreadable().forEach(why -> log("warning: " + why));
      List<String> ports = host.ports().stream().map(Port::label).toList();
      log(
          "Serving %s on TCP port %d. On the other host, run:"
              .formatted(
                  ports.isEmpty() ? "no RDMA device" : Words.list(ports, 16), listener.port()));
      String name = socket.getAddress().isAnyLocalAddress() ? host.node() : socket.getHostString();
      var self = new ControlAddress(name, listener.port());
      String shownToken = PeerOptions.givenToken().isPresent() ? "..." : token;
      String address = self.port() == ControlListener.DEFAULT_PORT ? self.host() : self.label();
      out().printf("RDMABENCH_TOKEN=%s rdmabench run write-bw --peer %s%n", shownToken, address);
      // No client could connect if the token was not printed. Main reports the failure.
      if (!out().checkError()) {
        Thread.currentThread().join();
      }
    }
    return 0;
  }

  private long maxMemoryBytes() {
    try {
      long bytes = Sizes.parseBytes(maxMemory);
      if (bytes < Sizes.MIB || bytes > 4096 * Sizes.GIB) {
        throw new IllegalArgumentException(maxMemory + " is out of range. Use 1Mi to 4096Gi.");
      }
      return bytes;
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("--max-memory: " + e.getMessage());
    }
  }
}
