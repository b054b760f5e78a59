package io.rdmabench.acceptance.ethernet;

import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.PacedDevice;
import io.rdmabench.acceptance.Specs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Two hosts in network namespaces, client and server. Each has the interfaces ib0 and ib1 on one
 * switch, and a cable of its own for control. The paced device is the card, and ib1 stands for its
 * IPoIB interface.
 */
public final class TcpHosts implements AutoCloseable {
  public static final String SERVER_ADDRESS = "10.1.0.12";

  private static final String AS_HOST =
      """
      hostname $0
      mount -t tmpfs none /sys/class
      mkdir -p /sys/class/infiniband/paced0/ports/1 /sys/class/infiniband/paced0/device/net/ib1
      exec "$@"
      """;

  public final Namespaces network = new Namespaces();
  private final List<Object> program;
  private final Path folder;
  private final Command.Running server;

  /** The program is the words that start rdmabench. */
  public TcpHosts(List<Object> program, Path folder) {
    this.program = program;
    this.folder = folder;
    network.cable("client", "control", "server", "control");
    network.shell("switch", "ip link add name fabric up type bridge");
    int number = 0;
    for (String host : List.of("client", "server")) {
      number++;
      for (String port : List.of("ib0", "ib1")) {
        network.cable(host, port, "switch", host + "-" + port);
        network.shell("switch", "ip link set $1 master fabric", host + "-" + port);
      }
      network.shell(
          host,
          "ip address add 192.0.2.$1/24 dev control; ip address add 10.1.0.1$1/24 dev ib1",
          number);
    }
    server = rdmabench("server", "serve", "--listen", "192.0.2.2").start();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !network.shell("server", "ss -Htln").isBlank() || !server.process().isAlive());
  }

  /** A run of this spec from the client, which prints its report as JSON. */
  public Command run(String spec) {
    try {
      Path file = Files.writeString(folder.resolve("spec.yaml"), Specs.resource("tcp", spec));
      return rdmabench("client", "run", "-f", file, "--peer", "192.0.2.2", "-o", "json");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Limits what the switch passes on to each host's ib1, with the frames' headers counted. */
  public void shape(int megabitsPerSecond) {
    for (String port : List.of("client-ib1", "server-ib1")) {
      network.shell(
          "switch",
          "tc qdisc replace dev $1 root tbf rate $2mbit burst 256kb latency 20ms",
          port,
          megabitsPerSecond);
    }
  }

  private Command rdmabench(String host, Object... arguments) {
    return PacedDevice.under(
            network
                .in(host, "unshare", "--uts", "--mount", "sh", "-ec", AS_HOST, host)
                .with(program.toArray())
                .with(arguments))
        .env("PACED_GBPS", 100)
        .env("PACED_LID", host.equals("client") ? 1 : 2)
        .env("PACED_GUID", host.equals("client") ? 1 : 2)
        .env("RDMABENCH_TOKEN", "t".repeat(32));
  }

  @Override
  public void close() {
    try (network) {
      server.close();
    }
  }
}
