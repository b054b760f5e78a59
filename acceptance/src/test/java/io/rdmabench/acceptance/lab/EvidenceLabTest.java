package io.rdmabench.acceptance.lab;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Faults made on a real kernel, each of which must give its finding and no other. */
@Tag("lab")
class EvidenceLabTest {
  /** What an emulated CPU causes of itself, in some runs and not in others. */
  private static final Set<String> THE_CPUS_DOING =
      Set.of("RunnerPaused", "NoSteadyRate", "LowOnce");

  private static final String KERNEL_LINE =
      "pcieport 0000:00:02.0: AER: Corrected error received: 0000:1a:00.0";
  private static final String EXPORTER =
      "/api/v1/namespaces/rdmabench/services/rdmabench-exporter:metrics/proxy/metrics";

  private static List<Finding> findingsOfARun() {
    // At most 64 packets in flight, fewer than the 100 between two drops. A resend of exactly 100
    // would lose its first packet every time, and never get through.
    String spec =
        "pattern: {type: Pairs, pairs: [{client: node1, server: node2}]}\n"
            + "tests: [{messageSizes: [16Ki], txDepth: 4, iterations: 250}]";
    return Lab.runAgainstNode2("-f", "-")
        .input(Specs.resource("faults", spec))
        .run()
        .report()
        .findings()
        .stream()
        .filter(finding -> !THE_CPUS_DOING.contains(finding.reason()))
        .toList();
  }

  /** All at once, since a JVM's start is dear in a node. */
  @Test
  void fiveFaultsGiveFiveFindings() {
    try (var _ = Lab.secondRail("node1");
        var _ = Lab.secondRail("node2")) {
      Set<String> before = findingsOfARun().stream().map(Finding::reason).collect(toSet());
      try (var _ = Lab.filter("node2", "udp dport 4791 numgen inc mod 100 == 50 drop");
          var _ = Lab.change("node2", "ip link set eth0 mtu 1500", "ip link set eth0 mtu 4200");
          var _ = Lab.change("node2", "ip link set eth1 down", "ip link set eth1 up");
          var _ = Lab.change("node1", "rmmod rdma_ucm", "modprobe rdma_ucm");
          var _ =
              Lab.on(
                      "node2",
                      "timeout",
                      600,
                      "sh",
                      "-c",
                      "until rdma resource show qp | grep -q 'type RC'; do sleep 0.5; done; echo '%s' >/dev/kmsg"
                          .formatted(KERNEL_LINE))
                  .start()) {
        Map<String, String> added =
            findingsOfARun().stream()
                .filter(finding -> !before.contains(finding.reason()))
                .collect(groupingBy(Finding::reason, mapping(Finding::message, joining(" "))));

        assertThat(added)
            .containsOnlyKeys(
                "PacketLoss", "MtuDiffers", "PortDown", "ModuleMissing", "KernelError");
        assertThat(added.get("PacketLoss"))
            .contains("node2/rxe0", "out_of_seq_request +", "node1/rxe0", "rcvd_seq_err +");
        assertThat(added.get("MtuDiffers")).contains("node2/rxe0 has an MTU of 1024");
        assertThat(added.get("PortDown")).contains("node2/rxe1 is Down (Disabled)");
        assertThat(added.get("ModuleMissing")).contains("node1 has not loaded the module rdma_ucm");
        assertThat(added.get("KernelError"))
            .contains("node2 logged a PCIe error during the run", KERNEL_LINE);
      }
    }
  }

  @Test
  void aDeadMemberOfARealBondIsNamed() {
    String bond =
        """
        ip link add bonded type bond mode active-backup miimon 100
        for leg in leg0 leg1; do
          ip link add $leg type veth peer name $leg-far
          ip link set $leg master bonded
        done
        ip link set leg0-far up
        ip link set bonded up
        rdma link add rxe7 type rxe netdev bonded
        until rdma link show rxe7/1 | grep -q ACTIVE; do sleep 0.2; done
        """;
    try (var _ =
        Lab.change(
            "node3",
            bond,
            "rdma link del rxe7; for one in bonded leg0 leg1; do ip link del $one; done")) {
      assertThat(Lab.on("node3", "rdmabench", "inspect", "-o", "json").run().report().findings())
          .filteredOn(finding -> finding.reason().equals("BondMemberDown"))
          .map(Finding::message)
          .singleElement()
          .asString()
          .startsWith("node3/rxe7 is on a bond that has no working link on leg1, and");
    }
  }

  @Test
  void theResourceListAgreesWithRdmaResourceAndNamesPerftestAndItsPod() {
    String perftest =
        "setsid ib_write_bw -d rxe0 -x 1 -q 37 -s 64 -t 2 -p 18600 %s >/dev/null 2>&1 </dev/null &"
            + " echo $! >/tmp/holder.pid";
    try (var _ = exporterOn("node3");
        // Stopped once it is connected, so that it holds its queue pairs and leaves the CPU alone.
        var _ =
            Lab.change(
                "node3",
                perftest.formatted("-D 600")
                    + "; until ss -Hltn sport = :18600 | grep -q .; do sleep 0.2; done",
                // It ends by itself once its client has gone, unless none ever came.
                "kill -9 $(cat /tmp/holder.pid) || true");
        var _ =
            Lab.change(
                "node4",
                perftest.formatted("-D 600 node3")
                    + "; until [ $(rdma resource show qp | grep -c 'RC state RTS') = 37 ]; do sleep"
                    + " 0.2; done; kill -STOP $!",
                "kill -9 $(cat /tmp/holder.pid)")) {
      ResourceUsage usage =
          Json.MAPPER.convertValue(
              Json.read(Lab.sh("node3", "rdmabench resources -o json"), JsonNode.class)
                  .at("/devices/0"),
              ResourceUsage.class);
      JsonNode theirs =
          Json.read(Lab.sh("node3", "rdma -j resource show rxe0"), JsonNode.class).get(0);
      int pid = Integer.parseInt(Lab.sh("node3", "cat /tmp/holder.pid"));

      assertThat(usage.inUse())
          .isEqualTo(
              new ResourceUsage.ResourceCounts(
                  theirs.get("qp").asLong(),
                  theirs.get("cq").asLong(),
                  theirs.get("mr").asLong(),
                  theirs.get("pd").asLong()));
      assertThat(Lab.sh("node3", "ibv_devinfo -v -d rxe0"))
          .containsPattern("max_qp:\\s+" + usage.limits().queuePairs() + "\n");
      assertThat(
              usage.queuePairs().stream()
                  .filter(alike -> alike.type().equals("RC"))
                  .mapToLong(ResourceUsage.QueuePairs::count)
                  .sum())
          .isEqualTo(37);
      assertThat(usage.owners())
          .map(ResourceUsage.Owner::label, owner -> owner.holds().queuePairs())
          .startsWith(tuple("ib_write_bw (pid %d)".formatted(pid), 37L));

      // Into the one pod on that node, as if it had started there.
      Lab.kubectl(
              "rollout",
              "status",
              "-n",
              "rdmabench",
              "daemonset/rdmabench-exporter",
              "--timeout",
              Lab.TIMEOUT.toSeconds() + "s")
          .run()
          .ok();
      Lab.sh(
          "node3",
          "echo %d >/sys/fs/cgroup$(cut -d: -f3 /proc/$(pgrep -f 'Main [e]xporter')/cgroup)/cgroup.procs"
              .formatted(pid));
      assertThat(Lab.kubectl("get", "--raw", EXPORTER).run().ok())
          .containsPattern(
              "rdmabench_host_owner_resources\\{node=\"node3\",device=\"rxe0\",resource=\"queue_pair\",owner=\"ib_write_bw\",owner_namespace=\"rdmabench\",owner_pod=\"rdmabench-exporter-\\w+\",}"
                  + " 37.0")
          .contains(
              "rdmabench_host_port_packets_total{node=\"node3\",device=\"rxe0\",port=\"1\",direction=\"received\",}");
    }
  }

  private static Lab.Change exporterOn(String node) {
    Function<Boolean, Command> upgrade =
        enabled ->
            Lab.helm(
                "upgrade",
                "rdmabench",
                "helm/rdmabench",
                "--reuse-values",
                "--set",
                "exporter.enabled=" + enabled,
                "--set",
                "exporter.nodeSelector.kubernetes\\.io/hostname=" + node);
    upgrade.apply(true).run().ok();
    return () -> upgrade.apply(false).run().ok();
  }
}
