package io.rdmabench.runner.host.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.runner.ffm.Libc;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumaTest {
  private final BitSet allowed = Libc.getAffinity();
  private final int first = allowed.nextSetBit(0);
  private final int last = allowed.length() - 1;
  private Numa numa;

  @BeforeEach
  void threeNodesOfWhichOneIsOutOfReach(@TempDir Path root) throws IOException {
    numa =
        new Numa(
            new FakeSysfs(root)
                .card("near", "0000:1a:00.0", 1)
                .card("far", "0000:9a:00.0", 2)
                .card("nowhere", "0000:ca:00.0", -1)
                .with("sys/devices/system/node/node0/cpulist", String.valueOf(first))
                .with(
                    "sys/devices/system/node/node1/cpulist",
                    "%d-%d,8000-8003".formatted(last, last + 3))
                .with("sys/devices/system/node/node2/cpulist", "8004-8007")
                .files());
  }

  @AfterEach
  void freeThisThread() {
    Libc.setAffinity(allowed);
  }

  @Test
  void theThreadMovesToThoseCpusOfTheCardsNodeThatItMayUse() {
    assertThat(numa.bindThread(null, "near")).contains(1);
    assertThat(Libc.getAffinity().stream()).containsExactly(last);
  }

  @Test
  void theUsersNodeComesBeforeTheCards() {
    assertThat(numa.bindThread(0, "near")).contains(0);
    assertThat(Libc.getAffinity().stream()).containsExactly(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"far", "nowhere", "rxe0"})
  void theThreadStaysWhenTheCardsNodeIsUnknownOrOutOfReach(String device) {
    assertThat(numa.bindThread(null, device)).isEmpty();
    assertThat(Libc.getAffinity()).isEqualTo(allowed);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 7})
  void aRequestedNodeThatIsOutOfReachIsRefused(int node) {
    assertThatThrownBy(() -> numa.bindThread(node, "near"))
        .hasMessageContaining("NUMA node %d has none of the CPUs", node);
  }
}
