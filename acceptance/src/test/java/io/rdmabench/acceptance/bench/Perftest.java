package io.rdmabench.acceptance.bench;

import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/** A perftest server and its client, on a free port of the loopback interface. */
record Perftest(List<String> words, int port) {
  Perftest(String commandLine) throws IOException {
    this(List.of(commandLine.split(" ")), freePort());
  }

  /** Starts the server on a stand-in device, and returns once it listens. */
  Command.Running listen(UnaryOperator<Command> onDevice) {
    Command.Running server = onDevice.apply(command()).start();
    String listening = ":%04X 00000000:0000 0A".formatted(port);
    try {
      await()
          .pollInterval(Duration.ofMillis(20))
          .until(() -> Files.readString(Path.of("/proc/net/tcp")).contains(listening));
    } catch (RuntimeException e) {
      server.close();
      throw new AssertionError("perftest's server did not listen:\n" + server.err(), e);
    }
    return server;
  }

  Command client() {
    return command().with("127.0.0.1");
  }

  private Command command() {
    return Command.of(Path.of(System.getenv("PERFTEST_DIR"), words.getFirst()))
        .with(words.stream().skip(1).toArray())
        .with("-F", "-p", port, "--bind_source_ip", "127.0.0.1");
  }

  private static int freePort() throws IOException {
    try (var reserved = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return reserved.getLocalPort();
    }
  }
}
