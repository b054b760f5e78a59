package io.rdmabench.acceptance.ethernet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.ethernet.LldpListener;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Listens to real lldpds, on a host whose only RDMA device is a folder in a made-up sysfs. */
@Tag("programs")
class LldpListenerTest {
  /** The device is on the interface "bond", of which sysfs says that it has two members. */
  private static final String MAKE_SYSFS =
      """
      mount -t tmpfs none /sys/class; cd /sys/class
      mkdir -p net/bond/lower_eth0 net/bond/lower_eth1 infiniband/rxe0/ports/1
      ln -s /sys/devices/virtual/net/eth? net/
      echo bond >infiniband/rxe0/parent; echo Ethernet >infiniband/rxe0/ports/1/link_layer
      mount --bind "$1" /run; PATH=/run:$PATH; shift; exec "$@"
      """;

  private final Namespaces network = new Namespaces();
  private final List<Command.Running> daemons = new ArrayList<>();

  @TempDir private Path folder;

  /** Prints whether all was heard, and the cables, once the listener's thread has ended. */
  static final class Listener {
    static void main() {
      Host host = new HostReader(SystemFiles.LIVE).read("host");
      try (var listener = LldpListener.start(host)) {
        IO.println(listener.await(Duration.ofMinutes(1)));
        for (PortCable cable : listener.addTo(host).ports().getFirst().cables()) {
          PortCable.Neighbour far = cable.neighbour();
          IO.println(String.join(" ", cable.networkInterface(), far.systemName(), far.port()));
        }
      }
      await().until(() -> Thread.getAllStackTraces().keySet().stream().noneMatch(Listener::isIt));
    }

    private static boolean isIt(Thread thread) {
      return thread.getName().equals("lldp");
    }
  }

  @BeforeAll
  static void fetchLldpd() {
    Command.of(Command.ROOT.resolve("lab/lab"), "lldpd-dir").run().ok();
  }

  @BeforeEach
  void plugTheHostIntoTwoLeaves() {
    network.cable("host", "eth0", "leaf1", "swp7");
    network.cable("host", "eth1", "leaf2", "swp8");
    for (String leaf : List.of("leaf1", "leaf2")) {
      network.shell(leaf, "echo 1 >/proc/sys/net/ipv4/ip_forward");
      startLldpd(leaf);
    }
  }

  @AfterEach
  void end() {
    daemons.forEach(Command.Running::close);
    network.close();
  }

  private void startLldpd(String name) {
    Path own = folder.resolve(name);
    Command.Running daemon =
        network.in(name, Command.ROOT.resolve("lab/lab"), "lldpd", own, name).start();
    daemons.add(daemon);
    await()
        .atMost(Duration.ofMinutes(1))
        .failFast(() -> assertThat(daemon.process().isAlive()).as(daemon::err).isTrue())
        .until(() -> Files.exists(own.resolve("lldpd.socket")));
  }

  private List<String> listen(Object... before) throws IOException {
    Path run = Files.createDirectories(folder.resolve("host"));
    return network
        .in("host", "sh", "-ec", MAKE_SYSFS, "sh", run)
        .with(before)
        .with(Namespaces.java(Listener.class))
        .run()
        .ok()
        .lines()
        .toList();
  }

  @Test
  void eachMemberOfABondHearsItsOwnLeafAndSendsNothing() throws IOException {
    network.shell("host", "echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6");
    String sent = "cat /sys/class/net/eth?/statistics/tx_packets";
    String before = network.shell("host", sent);

    assertThat(listen()).containsExactly("true", "eth0 leaf1 swp7", "eth1 leaf2 swp8");
    assertThat(network.shell("host", sent)).isEqualTo(before);
  }

  @Test
  void aMemberWithoutALinkIsNotWaitedFor() throws IOException {
    network.shell("leaf2", "ip link set swp8 down");

    assertThat(listen()).containsExactly("true", "eth0 leaf1 swp7");
  }

  @Test
  void withoutTheRightToListenOnlyTheHostsLldpdTells() throws IOException {
    assertThat(listen(Namespaces.withoutCapabilities())).containsExactly("false");

    startLldpd("host");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(Command.of(folder.resolve("host/lldpctl")).run().out())
                    .contains("leaf1", "leaf2"));

    assertThat(listen(Namespaces.withoutCapabilities()))
        .containsExactly("true", "eth0 leaf1 swp7", "eth1 leaf2 swp8");
  }
}
