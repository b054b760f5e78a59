package io.rdmabench.acceptance.bench;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.ethernet.TcpHosts;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped command line and iperf3 by turns, on one link between two network namespaces. */
@Tag("bench")
class TcpBench {
  private static final Scorecard.Target WITHIN_A_TENTH =
      new Scorecard.Target("within 10% of iperf3", series -> Math.abs(series.ratio() - 1) <= 0.1);

  private final String iperf3 = Command.of("scripts/debian-program", "iperf3").run().ok().strip();
  private final String libraries =
      Command.of("scripts/debian-libraries", "libiperf0", "libsctp1").run().ok().strip();
  private final Scorecard card = new Scorecard("IPERF3");

  @TempDir private Path folder;

  @Test
  void unshaped() {
    measure("TCP, unshaped, Gb/s", 0, 1);
  }

  @Test
  void shaped() {
    measure("TCP, shaped to 1 Gb/s, Gb/s", 1000, 1);
  }

  @Test
  void severalConnections() {
    measure("TCP, shaped to 5 Gb/s, 4 connections, Gb/s", 5000, 4);
  }

  /** A rate of 0 leaves the CPU as the limit. */
  private void measure(String name, int megabitsPerSecond, int connections) {
    try (var hosts = new TcpHosts(List.of(Command.ROOT.resolve("dist/bin/rdmabench")), folder);
        var _ = iperf3(hosts, "server", "--server", "--bind", TcpHosts.SERVER_ADDRESS).start()) {
      await().until(() -> hosts.network.shell("server", "ss -Htln").contains(":5201"));
      if (megabitsPerSecond > 0) {
        hosts.shape(megabitsPerSecond);
      }
      compare(hosts, name, connections);
    }
    card.requireAllMet("These figures measure the tools on this CPU, and no card.");
  }

  /** Both send iperf3's usual 128 KiB at a time, and count where it arrives. */
  private void compare(TcpHosts hosts, String name, int connections) {
    String spec =
        """
        pattern: {type: Pairs, pairs: [{client: client, server: server}]}
        tests: [{transport: TCP, messageSizes: [128Ki], queuePairs: [%d], duration: 2s}]
        """
            .formatted(connections);
    for (int round = 0; round < Scorecard.ROUNDS; round++) {
      Measurement ours = hosts.run(spec).run().report().measurements().getFirst();
      String json =
          iperf3(
                  hosts,
                  "client",
                  "--client",
                  TcpHosts.SERVER_ADDRESS,
                  "--time",
                  2,
                  "--parallel",
                  connections,
                  "--json")
              .run()
              .ok();
      double theirBitsPerSecond =
          Json.read(json, JsonNode.class).at("/end/sum_received/bits_per_second").asDouble();
      card.add(name, WITHIN_A_TENTH, ours.oneWayGbps(), theirBitsPerSecond / 1e9);
    }
  }

  private Command iperf3(TcpHosts hosts, String host, Object... arguments) {
    return hosts.network.in(host, iperf3).with(arguments).env("LD_LIBRARY_PATH", libraries);
  }
}
