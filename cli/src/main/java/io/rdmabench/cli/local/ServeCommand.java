package io.rdmabench.cli.local;

import static java.util.Objects.requireNonNull;

import io.rdmabench.cli.input.Inputs;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.report.view.PlainText;
import io.rdmabench.runner.agent.MemoryBudget;
import io.rdmabench.runner.agent.PeerServer;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlListener;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The far end of a run between two hosts. */
@Command(
    name = "serve",
    description = {
      "Answers rdmabench run --peer, until it is stopped.",
      "It takes its token from RDMABENCH_TOKEN, or makes one up and prints it."
    })
public final class ServeCommand implements Callable<Integer> {
  /** Four for each port of the largest host. */
  private static final int MAX_CLIENTS = 4 * RailSpec.MAX_RAILS;

  @CommandLine.Spec private @Nullable CommandSpec command;
  @Mixin private final PeerOptions peer = new PeerOptions();

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS[:PORT]",
      description =
          "Where to listen. Default: every address, port " + PeerOptions.DEFAULT_PORT + ".")
  private @Nullable String listen;

  @Option(
      names = "--allow-directory",
      paramLabel = "DIRECTORY",
      description =
          "Lets a caller's storage test measure this host's own disk there"
              + " (compare.serverDirectory). It may be repeated. Default: nowhere.")
  private List<Path> directories = List.of();

  @Option(
      names = "--max-memory",
      paramLabel = "SIZE",
      description =
          "The most memory, a GPU's included, that all callers together may make this host pin."
              + " Default: ${DEFAULT-VALUE}.")
  private String maxMemory = "4Gi";

  @Override
  public Integer call() throws InterruptedException {
    CommandLine console = requireNonNull(command).commandLine();
    InetSocketAddress socket =
        listen == null
            ? new InetSocketAddress(PeerOptions.DEFAULT_PORT)
            : Inputs.listenAddress(listen, PeerOptions.DEFAULT_PORT);
    var allowance = new MemoryBudget(maxMemoryBytes());
    Host host = Inputs.thisHost();
    String token = PeerOptions.givenToken().orElseGet(PeerOptions::newToken);
    // Much of what is logged is in a caller's words.
    Consumer<String> log = line -> console.getErr().println(PlainText.escape(line));
    try (var listener =
        ControlListener.start(
            socket,
            new ControlConfig(token, peer.timeout()),
            PeerServer.forAnyRun(Inputs::thisHost, directories, allowance, log),
            MAX_CLIENTS,
            log)) {
      host.unreadable().forEach(why -> log.accept("warning: " + why));
      log.accept(
          "Serving %s on TCP port %d. On the other host, run:"
              .formatted(
                  host.ports().isEmpty()
                      ? "no RDMA device"
                      : Words.list(host.ports().stream().map(Port::label).toList(), 16),
                  listener.port()));
      var self =
          new ControlAddress(
              socket.getAddress().isAnyLocalAddress() ? host.node() : socket.getHostString(),
              listener.port());
      console
          .getOut()
          .printf(
              "RDMABENCH_TOKEN=%s rdmabench run write-bw --peer %s%n",
              PeerOptions.givenToken().isPresent() ? "..." : token,
              self.port() == PeerOptions.DEFAULT_PORT ? self.host() : self.label());
      // Nobody could call a server whose token was lost. Main reports the failure.
      if (!console.getOut().checkError()) {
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
