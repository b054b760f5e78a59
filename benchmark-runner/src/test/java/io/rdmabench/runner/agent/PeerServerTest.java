package io.rdmabench.runner.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlDialer;
import io.rdmabench.runner.control.ControlListener;
import io.rdmabench.runner.control.StopSignal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The limits that a server on loopback puts on a client that holds the token. */
class PeerServerTest {
  private static final ControlConfig CONFIG = new ControlConfig("secret", Duration.ofSeconds(60));
  private static final String TASK =
      """
      {"duty": {"workload": {"test": "t", "messageSizeBytes": 2097152, "queuePairs": 1,
         "settings": {"operation": "Write", "measure": "Bandwidth", "transport": "RC", "durationMillis": 1000,
           "threads": 1, "txDepth": 128, "postList": 1, "signalEvery": 1, "memory": {}}},
       "self": {"node": "a", "rail": "r", "device": "no-such-device", "port": 1}}}
      """;
  private static final String DISK =
      """
      {"ownDisk": {"node": "a", "layer": "ServerDisk",
       "profiles": [{"name": "p", "blockSizeBytes": 1048576, "depth": 8, "jobs": 1}],
       "work": {"test": "t", "sizeBytes": 1048576, "duration": "PT5S", "stallTimeout": "PT1M", "serverDirectory": "/allowed"}}}
      """;

  /** Every request here is refused, since the budget is smaller than any of them needs. */
  private final ControlListener listener =
      ControlListener.start(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
          CONFIG,
          PeerServer.forAnyRun(
              () -> null, List.of(Path.of("/allowed")), new MemoryBudget(1), _ -> {}),
          _ -> {});

  @AfterEach
  void stop() {
    listener.close();
  }

  private String refusalOf(String request) {
    try (ControlChannel channel =
        ControlDialer.dial(
            "server", new ControlAddress("127.0.0.1", listener.port()), CONFIG, new StopSignal())) {
      channel.send(Json.read(request, PeerRequest.class));
      return catchThrowable(() -> channel.receive(PeerRequest.class)).getMessage();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          2097152                | 2097152                 | needs 2.031 MiB on the server
          2097152                | 4611686018427387904     | the message size, and the limit is 1 to 1073741824
          2097152                | -4096                   | -4096 as the message size
          "queuePairs": 1        | "queuePairs": 4097      | queuePairs, and the limit is 1 to 4096
          "threads": 1           | "threads": 65           | threads, and the limit is 1 to 64
          "txDepth": 128         | "txDepth": 32769        | txDepth, and the limit is 1 to 32768
          "durationMillis": 1000 | "durationMillis": 7200001 | the limit is 1 to 7200000
          "durationMillis": 1000 | "verify": true          | 0 as iterations
          no-such-device         | ../../net               | a device that cannot exist
          """)
  void aTestBeyondTheLimitsIsRefused(String usual, String asked, String words) {
    assertThat(refusalOf(TASK.replace(usual, asked))).contains(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /allowed   | /allowed        | needs 8 MiB on the server
          /allowed   | /allowed/../etc | does not allow tests in /allowed/../etc
          ServerDisk | Rdma            | does not allow tests
          "jobs": 1  | "jobs": 65      | jobs, and the limit is 1 to 64
          PT5S       | PT2H            | the limit is 1 to 3600
          """)
  void aDiskTestBeyondTheLimitsIsRefused(String usual, String asked, String words) {
    assertThat(refusalOf(DISK.replace(usual, asked))).contains(words);
  }

  @Test
  void noSizeOverflowsPastTheBudget() {
    var random = new Random(8);
    List<Integer> odd =
        List.of(0, -1, 1, 64, 4096, 32768, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE);
    for (int i = 0; i < 100; i++) {
      String request =
          Pattern.compile("(?<=: )[0-9]+")
              .matcher(i % 2 == 0 ? TASK : DISK)
              .replaceAll(
                  number ->
                      random.nextInt(3) == 0
                          ? "" + odd.get(random.nextInt(odd.size()))
                          : number.group());

      assertThat(refusalOf(request)).as(request).containsAnyOf(" left.", "the limit is");
    }
  }

  @Test
  void clientsShareTheBudgetAndReleaseIt() {
    var budget = new MemoryBudget(Sizes.GIB);
    try (var _ = budget.reserve(600 * Sizes.MIB, "first")) {
      assertThatThrownBy(() -> budget.reserve(600 * Sizes.MIB, "second"))
          .hasMessageContainingAll("second needs 600 MiB", "424 MiB of its 1 GiB");
    }
    budget.reserve(Sizes.GIB, "third").close();
  }
}
