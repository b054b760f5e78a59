package io.rdmabench.acceptance.lab;

import io.rdmabench.acceptance.Command;
import java.time.Duration;
import java.util.List;

/**
 * The running lab, which is booted once for all tests tagged "lab". A test leaves it as it found
 * it.
 */
final class Lab {
  /** Far below what emulated nodes can move, so that the link and not the CPU is the limit. */
  static final int SHAPED_MEGABITS = 40;

  static final List<String> NODES = List.of("node1", "node2", "node3", "node4");
  static final Duration TIMEOUT = Duration.ofMinutes(25);

  private static final String TOKEN = "RDMABENCH_TOKEN=lab";
  private static final int SERVE_PORT = 18520;

  private Lab() {}

  static Command command(Object... arguments) {
    return Command.of(Command.ROOT.resolve("lab/lab")).with(arguments);
  }

  static Command kubectl(Object... arguments) {
    return command("kubectl").with(arguments);
  }

  static Command helm(Object... arguments) {
    return command("helm", "--namespace", "rdmabench")
        .with(arguments)
        .with("--timeout", TIMEOUT.toSeconds() + "s");
  }

  static Command on(String node, Object... words) {
    return command("on", node).with(words);
  }

  /** Runs a shell script that must succeed, and returns its output. */
  static String sh(String node, String script) {
    return on(node, "bash", "-ec", script).run().ok().strip();
  }

  /** Changes a node until the result is closed. */
  static Change change(String node, String script, String undo) {
    sh(node, script);
    return () -> sh(node, undo);
  }

  /** Something done to the lab, which closing undoes. */
  interface Change extends AutoCloseable {
    @Override
    void close();

    default Change and(Change other) {
      return () -> {
        other.close();
        close();
      };
    }
  }

  /** Limits what a node sends on eth0, and what the switch sends to it. */
  static Change shape(String node, int megabits) {
    command("limit", megabits, node).run().ok();
    return () -> command("limit", "off", node).run().ok();
  }

  /** Shapes every node's link, and that of the slow node to a quarter of the others'. */
  static Change shapeAll(int megabits, String slowNode) {
    return NODES.stream()
        .map(node -> shape(node, node.equals(slowNode) ? megabits / 4 : megabits))
        .reduce(Change::and)
        .orElseThrow();
  }

  /** Applies an nftables rule to what reaches a node. */
  static Change filter(String node, String rule) {
    return change(
        node,
        "nft 'add table inet lab; add chain inet lab input { type filter hook input priority 0; }; add rule inet lab input %s'"
            .formatted(rule),
        "nft delete table inet lab");
  }

  static Change dropRoce(String node) {
    return filter(node, "udp dport 4791 drop");
  }

  static Change secondRail(String node) {
    return change(node, "rdma link add rxe1 type rxe netdev eth1", "rdma link del rxe1");
  }

  /** The node comes back as it first booted. */
  static Change powerOff(String node) {
    command("power", "off", node).run().ok();
    return () -> command("power", "on", node).run().ok();
  }

  /** As lab/lab up does, with more flags for Helm. */
  static void installChart(Object... values) {
    helm(
            "upgrade",
            "--install",
            "rdmabench",
            "helm/rdmabench",
            "--values",
            "lab/values.yaml",
            "--wait")
        .with("--set", "operator.nodeSelector.kubernetes\\.io/hostname=node4")
        .with(values)
        .run()
        .ok();
  }

  static String operatorPod() {
    return kubectl(
            "get",
            "pods",
            "-n",
            "rdmabench",
            "-l",
            "app.kubernetes.io/name=rdmabench",
            "-o",
            "jsonpath={.items[0].metadata.name}")
        .run()
        .ok();
  }

  static long counter(String node, String device, String name) {
    return Long.parseLong(
        sh(node, "cat /sys/class/infiniband/%s/ports/1/hw_counters/%s".formatted(device, name)));
  }

  /**
   * Has rdmabench serve listen on a node, unless it already does. A JVM's start is dear there, so
   * it is left running.
   */
  static void serve(String node) {
    String listens = "ss -Hltn sport = :%d | grep -q .".formatted(SERVE_PORT);
    sh(
        node,
        "%s && exit; %s setsid rdmabench serve --allow-directory /srv/lab/nfs >/tmp/serve.log 2>&1 </dev/null & echo $! >/tmp/serve.pid; until %1$s; do kill -0 $!; sleep 1; done"
            .formatted(listens, TOKEN));
  }

  static void stopServing(String node) {
    sh(
        node,
        "pid=$(cat /tmp/serve.pid); kill $pid; while ss -Hltn sport = :%d | grep -q .; do sleep 0.2; done"
            .formatted(SERVE_PORT));
  }

  /** rdmabench run on node1, against node2, with JSON output. */
  static Command runAgainstNode2(Object... arguments) {
    serve("node2");
    return runOn("node1", "--peer", "node2").with(arguments);
  }

  static Command runOn(String node, Object... arguments) {
    return on(node, "env", TOKEN, "rdmabench", "run", "-o", "json").with(arguments);
  }
}
