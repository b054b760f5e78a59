package io.rdmabench.runner.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.ConnectionInfo;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A perftest server's side of the handshake, damaged at random, from a socket of our own. */
class PerftestProtocolTest {
  private static final String TASK =
      """
      {"workload": {"test": "t", "messageSizeBytes": 4096, "queuePairs": 1, "settings": {"operation": "Read", "memory": {"type": "Host"}}},
       "self": {"device": "d"}, "route": {}}
      """;
  private static final String KEYS = "001c:0010:00004a:b8de44:8000a1f2:00007f1e5ca65000:00000000\0";
  private static final String ANSWERS = "6.24" + "\0".repeat(12 + 8) + "5\0" + KEYS.repeat(3);

  @Test
  void aDamagedReplyIsReadOrRefusedAndNeverHangs() throws IOException {
    var server =
        new PerftestServer(
            new ControlAddress("127.0.0.1", 1),
            Json.read(TASK, EndpointTask.class),
            ServerFlags.NONE);
    var ours = new ConnectionInfo(1, null, 4096, 16, List.of(new QueuePair.QpAddress(1, 1)), 0, 0);
    var random = new Random(8);
    var seen = new HashSet<Class<?>>();
    try (var listening = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      for (int i = 0; i < 300; i++) {
        var damaged = new StringBuilder(ANSWERS);
        for (int slips = random.nextInt(3); slips > 0; slips--) {
          int at = random.nextInt(damaged.length());
          damaged.replace(
              at, at + random.nextInt(3), "" + "\0:0f9.x\377".charAt(random.nextInt(8)));
        }
        try (var near = new Socket(listening.getInetAddress(), listening.getLocalPort());
            Socket far = listening.accept()) {
          far.getOutputStream().write(damaged.toString().getBytes(StandardCharsets.ISO_8859_1));
          far.shutdownOutput();
          var protocol =
              new PerftestProtocol(new PerftestSocket(near, Duration.ofMinutes(1), server), server);
          Throwable thrown = catchThrowable(() -> protocol.open(ours));
          seen.add(thrown == null ? ConnectionInfo.class : thrown.getClass());
        }
      }
    }

    assertThat(seen).containsExactlyInAnyOrder(ConnectionInfo.class, MeasurementException.class);
  }
}
