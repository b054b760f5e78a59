package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.measurement.Measurement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ports, addresses and limits as they go wrong in the field, between two hosts with no cluster. */
@Tag("lab")
class PortsTest {
  private static Command.Result brief(Object... flags) {
    return Lab.runAgainstNode2("write-bw", "-D", "200ms").with(flags).run();
  }

  private static Measurement passed(Command.Result result) {
    result.ok();
    return result.report().measurements().getFirst();
  }

  private static Lab.Change onBoth(String script, String undo) {
    return Lab.change("node1", script, undo).and(Lab.change("node2", script, undo));
  }

  @Test
  void rdmaMayTakeAnotherInterfaceThanTheControlConnectionAndItsGidMayMove() {
    try (var _ = onBoth("rdma link add rxe1 type rxe netdev eth1", "rdma link del rxe1");
        var _ =
            Lab.change(
                "node1",
                "ip address del 10.78.0.11/24 dev eth1; ip address add 192.0.2.1/24 dev eth1; ip"
                    + " address add 10.78.0.11/24 dev eth1",
                "ip address del 192.0.2.1/24 dev eth1");
        // librdmacm keeps a device open for good, and a Soft-RoCE link cannot be removed meanwhile.
        Lab.Change _ = () -> Lab.stopServing("node2")) {
      String spec =
          """
          pattern: {type: Pairs, pairs: [{client: node1, server: node2}]}
          rails: [{match: {device: rxe1}}]
          tests: [{name: direct, duration: 200ms}, {name: managed, connection: RdmaCm, duration: 200ms}]
          """;
      Command.Result moved =
          Lab.runAgainstNode2("-f", "-").input(Specs.resource("moved", spec)).run();
      assertThat(Lab.counter("node1", "rxe1", "sent_pkts")).isGreaterThan(passed(moved).messages());
      assertThat(moved.report().measurements())
          .hasSize(2)
          .map(measured -> measured.client().gid())
          .containsOnly(new Gid(2, Gid.Type.RoceV2, "10.78.0.11"));

      Command.Result pinned = brief("-d", "rxe1", "-x", 2);
      assertThat(pinned.exitCode()).isEqualTo(3);
      assertThat(pinned.report().message())
          .contains("Slot 2", "node2/rxe1", "1 (RoceV2, 10.78.0.12)");
    }
  }

  @Test
  void aPortThatIsDownIsPassedOverAndTheSmallerMtuIsUsed() {
    try (var _ =
            Lab.change(
                "node1",
                "ip link add idle type dummy; rdma link add a0 type rxe netdev idle",
                "rdma link del a0; ip link del idle");
        var _ = onBoth("rdma link add b0 type rxe netdev eth1", "rdma link del b0");
        var _ = Lab.change("node2", "ip link set eth1 mtu 1500", "ip link set eth1 mtu 4200")) {
      Command.Result result = brief();
      assertThat(passed(result))
          .extracting(
              measured -> measured.client().device(), measured -> measured.route().mtuBytes())
          .containsExactly("b0", 1024);
      assertThat(result.report().findings())
          .map(Finding::reason, Finding::node)
          .contains(tuple("MtuDiffers", "node2"));

      Command.Result named = brief("-d", "a0");
      assertThat(named.exitCode()).isEqualTo(1);
      assertThat(named.report().message()).contains("node1/a0 is Down", "b0", "rxe0");
    }
  }

  @Test
  void tooLittleLockableMemoryIsRefusedBeforeAnyTraffic() {
    long before = Lab.counter("node1", "rxe0", "sent_pkts");
    Command.Result result =
        Lab.on(
                "node1",
                "sh",
                "-c",
                "ulimit -l 8192; setpriv --bounding-set -ipc_lock rdmabench run write-bw --loopback"
                    + " -s 32M -o json")
            .run();

    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.report().message()).contains("may lock 8 MiB", "needs 65 MiB", "ulimit -l");
    assertThat(Lab.counter("node1", "rxe0", "sent_pkts")).isEqualTo(before);
  }
}
