package io.rdmabench.cli;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.findings.Words;
import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.runner.control.Credentials;
import io.rdmabench.runner.control.Listener;
import io.rdmabench.runner.peer.Responder;
import java.net.InetSocketAddress;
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
final class ServeCommand implements Callable<Integer> {
  @CommandLine.Spec private @Nullable CommandSpec command;
  @Mixin private final PeerOptions peer = new PeerOptions();

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS[:PORT]",
      description =
          "Where to listen. Default: every address, port " + PeerOptions.DEFAULT_PORT + ".")
  private @Nullable String listen;

  @Override
  public Integer call() throws InterruptedException {
    CommandLine console = requireNonNull(command).commandLine();
    InetSocketAddress socket = socketAddress();
    Host host = Inputs.thisHost();
    String token = PeerOptions.givenToken().orElseGet(PeerOptions::newToken);
    Consumer<String> log = console.getErr()::println;
    try (var listener =
        Listener.start(
            socket,
            new Credentials(token, peer.timeout()),
            new Responder(Inputs::thisHost, /* exclusive= */ true, log),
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
      Thread.currentThread().join();
    }
    return 0;
  }

  private InetSocketAddress socketAddress() {
    if (listen == null) {
      return new InetSocketAddress(PeerOptions.DEFAULT_PORT);
    }
    ControlAddress asked = Inputs.address(listen, PeerOptions.DEFAULT_PORT);
    var address = new InetSocketAddress(asked.host(), asked.port());
    if (address.isUnresolved()) {
      throw new InvalidInputException(
          "--listen: %s does not resolve. Give one of this host's addresses."
              .formatted(asked.host()));
    }
    return address;
  }
}
