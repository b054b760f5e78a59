package io.rdmabench.runner.engine.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.FakeRunnerClock;
import io.rdmabench.runner.host.system.FakeSysfs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A VLAN on a bond of eth0, which is our card's, eth1, which has no RDMA device, and eth2, which is
 * another card's.
 */
class CrossingCheckTest {
  private static final Counters.Traffic PAYLOAD = new Counters.Traffic(1000, 0);

  private final FakeRunnerClock clock = new FakeRunnerClock();
  private FakeSysfs host;
  private CrossingCheck check;

  @BeforeEach
  void start(@TempDir Path root) throws IOException {
    host = new FakeSysfs(root).link("sys/class/net/vlan7/lower_bond0", "sys/class/net/bond0");
    for (String member : List.of("eth0", "eth1", "eth2")) {
      host.link("sys/class/net/bond0/lower_" + member, "sys/class/net/" + member);
    }
    host.with("sys/class/net/eth0/device/infiniband/mlx5_0/node_type", "1: CA")
        .with("sys/class/net/eth2/device/infiniband/mlx5_2/node_type", "1: CA");
    sent(0, 0, 0);
    check = new CrossingCheck(host.files(), clock, "mlx5_0", "vlan7");
  }

  /** Each had sent 5000 bytes before. */
  private void sent(long eth0, long eth1, long eth2) {
    var table =
        new StringBuilder("Inter-|   Receive |  Transmit\n face |bytes packets|bytes packets\n");
    Map.of("eth0", eth0, "eth1", eth1, "eth2", eth2, "vlan7", eth0 + eth1 + eth2)
        .forEach(
            (name, bytes) ->
                table.append(
                    "%6s: 70 1 0 0 0 0 0 0 %d 1 0 0 0 0 0 0\n".formatted(name, 5000 + bytes)));
    try {
      host.with("proc/self/net/dev", table.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void theMembersOfOneCardAddUp() {
    sent(600, 440, 0);

    check.require(PAYLOAD, () -> {});

    assertThat(clock.elapsed()).isZero();
  }

  @Test
  void countersThatLagAreWaitedFor() {
    check.require(PAYLOAD, () -> sent(clock.elapsed().toSeconds() < 2 ? 0 : 1040, 0, 0));

    assertThat(clock.elapsed().toSeconds()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"0, 0, 0, 0%", "500, 540, 0, 50%", "1040, 0, 1000, 0%"})
  void bytesThatWentAnotherWayGiveNoFigure(
      long ownBytes, long otherCardBytes, long receivedBytes, String share) {
    sent(ownBytes, 0, otherCardBytes);

    assertThatThrownBy(() -> check.require(new Counters.Traffic(1000, receivedBytes), () -> {}))
        .hasMessageContaining("vlan7 show only " + share);
  }
}
