package io.rdmabench.runner.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.HostObservations.PortCounterDeltas;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrafficCountersTest {
  private static final StorageTransport KERNEL =
      new StorageTransport("nfs4", TransportType.Rdma, "");

  @TempDir Path root;

  private TrafficCounters counters() {
    return new TrafficCounters(
        new SystemFiles(root),
        new FioProfile(
            "p", StorageTestSpec.Operation.Read, StorageTestSpec.Access.Random, 4096, 1, 1),
        KERNEL);
  }

  private void count(String device, long receivedWords, int flaps) throws IOException {
    String counters = "sys/class/infiniband/%s/ports/1/counters/".formatted(device);
    new FakeSysfs(root)
        .with(counters + "port_xmit_data", "0")
        .with(counters + "port_rcv_data", String.valueOf(receivedWords))
        .with(counters + "link_downed", String.valueOf(flaps));
  }

  @Test
  void keepsCounterDeltasOnlyOfThePortThatCarriedTheData() throws IOException {
    count("mlx5_0", 0, 12);
    count("mlx5_1", 0, 0);
    TrafficCounters counters = counters();
    count("mlx5_0", 1_000_000, 13);
    count("mlx5_1", 100, 5);

    assertThat(counters.counterDeltas())
        .map(PortCounterDeltas::device, port -> port.counters().events())
        .containsExactly(tuple("mlx5_0", Map.of("link_downed", 1L)));
  }

  @Test
  void aPortWithoutByteCountersCountsEachPacketAsAFullMtu() throws IOException {
    String hwCounters = "sys/class/infiniband/rxe0/ports/1/hw_counters/";
    var tree =
        new FakeSysfs(root).with(hwCounters + "sent_pkts", "0").with(hwCounters + "rcvd_pkts", "5");
    TrafficCounters counters = counters();
    tree.with(hwCounters + "sent_pkts", "7").with(hwCounters + "rcvd_pkts", "105");

    RdmaProof proof = counters.proof(KERNEL, new FioResult(400_000, 1, 1, 1, null, null));

    assertThat(proof.fromPackets()).isTrue();
    assertThat(proof.rdmaBytes()).isEqualTo(409_600);
    assertThat(proof.ports()).containsExactly(new RdmaProof.PortBytes("rxe0", 1, 409_600));
  }

  @Test
  void aFlapBetweenTwoProfilesCountsOnce() throws IOException {
    count("mlx5_0", 0, 12);
    TrafficCounters first = counters();
    count("mlx5_0", 1_000_000, 12);
    assertThat(first.counterDeltas().getFirst().counters().events()).isEmpty();

    count("mlx5_0", 1_000_100, 13);
    TrafficCounters second = counters();
    count("mlx5_0", 2_000_100, 13);
    Counters deltas = second.counterDeltas().getFirst().counters();
    assertThat(deltas.events()).isEqualTo(Map.of("link_downed", 1L));
    assertThat(deltas.bytes().received()).isEqualTo(4_000_000);

    TrafficCounters third = counters();
    count("mlx5_0", 3_000_000, 13);
    assertThat(third.counterDeltas().getFirst().counters().events()).isEmpty();
  }

  @Test
  void anInconclusiveTransportAlwaysHasAnIdleReading() throws IOException {
    count("mlx5_0", 0, 0);
    TrafficCounters counters = counters();
    var lustre = new StorageTransport("lustre", TransportType.Rdma, "");
    var figures = new FioResult(1, 1, 1, 1, null, null);
    // Ends the pause for the idle reading at once.
    LockSupport.unpark(Thread.currentThread());

    assertThat(counters.proof(lustre, figures).idleBytesPerSecond()).isZero();
    assertThat(counters.proof(KERNEL, figures).idleBytesPerSecond()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sys/class/net/", "proc/1/root/sys/class/net/"})
  void whatIpOverInfiniBandCarriedIsNoProofOfRdma(String interfaces) throws IOException {
    count("mlx5_0", 0, 0);
    var tree =
        new FakeSysfs(root)
            .with(interfaces + "ib0/type", "32")
            .with(interfaces + "ib0/statistics/rx_bytes", "500")
            .with(interfaces + "bond0/type", "32")
            .with(interfaces + "bond0/bonding/slaves", "ib0")
            .with(interfaces + "eth0/type", "1");
    TrafficCounters counters = counters();
    count("mlx5_0", 1_000_000, 0);
    for (String netdev : List.of("ib0", "bond0", "eth0")) {
      tree.with(interfaces + netdev + "/statistics/rx_bytes", "3900500");
    }

    assertThat(counters.proof(KERNEL, new FioResult(3_800_000, 1, 1, 1, null, null)).rdmaBytes())
        .isEqualTo(100_000);
  }
}
