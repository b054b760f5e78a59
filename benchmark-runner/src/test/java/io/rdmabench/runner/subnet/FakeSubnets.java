package io.rdmabench.runner.subnet;

import io.rdmabench.runner.FakeRunnerClock;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.umad.Get;
import io.rdmabench.runner.ffm.umad.MadAgent;
import io.rdmabench.runner.ffm.umad.MadPorts;
import io.rdmabench.runner.subnet.FakeNode.FakePort;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;

/** A host and the subnets behind its ports, on a clock of their own. */
final class FakeSubnets implements MadPorts {
  private static final Duration ROUND_TRIP = Duration.ofNanos(100_000);

  final FakeRunnerClock clock = new FakeRunnerClock();
  final Map<String, FakeNode> nodes = new LinkedHashMap<>();
  final List<Get> sent = new ArrayList<>();
  final Map<Integer, FakePort> byLid = new HashMap<>();
  Predicate<Get> loses = _ -> false;
  boolean reportsTimeouts = true;
  MeasurementException refusal;
  int partitionKey = 0xffff;
  int mostInFlight;
  int openAgents;

  private final Map<String, Device> devices = new LinkedHashMap<>();

  private record Device(FakePort port, int subnet, boolean isSmDisabled) {}

  private record Arrival(Instant time, MadAgent.Reply reply) {}

  /**
   * Two leaves with hosts on ports 1 and 2 and spines on 3 and 4. This host is host1, as mlx5_0.
   */
  static FakeSubnets leafSpine() {
    var fabric = new FakeSubnets();
    List.of("leaf1", "leaf2", "spine1", "spine2").forEach(name -> fabric.addSwitch(name, 6));
    for (int leaf = 1; leaf <= 2; leaf++) {
      for (int i = 1; i <= 2; i++) {
        String host = "host" + (2 * (leaf - 1) + i);
        fabric.connect(fabric.addAdapter(host), fabric.port("leaf" + leaf, i));
        fabric.connect(fabric.port("leaf" + leaf, 2 + i), fabric.port("spine" + i, leaf));
        int lid = fabric.port(host, 1).lid;
        fabric.node("leaf" + leaf).portByLid.put(lid, i);
        fabric.node("leaf" + (3 - leaf)).portByLid.put(lid, 2 + i);
        fabric.node("spine1").portByLid.put(lid, leaf);
        fabric.node("spine2").portByLid.put(lid, leaf);
      }
    }
    fabric.own("mlx5_0", fabric.port("host1", 1), 1);
    return fabric;
  }

  FakeNode add(int type, String name, int portCount) {
    var node = new FakeNode(type, name, 0x100L * (nodes.size() + 1), portCount);
    nodes.put(name, node);
    for (FakePort port : node.ports.values()) {
      if (port.addressed() == port) {
        port.lid = byLid.size() + 1;
        byLid.put(port.lid, port);
      }
    }
    return node;
  }

  FakeNode addSwitch(String name, int portCount) {
    return add(FakeNode.SWITCH, name, portCount);
  }

  FakePort addAdapter(String name) {
    return add(FakeNode.ADAPTER, name, 1).port(1);
  }

  FakeNode node(String name) {
    return nodes.get(name);
  }

  FakePort port(String node, int number) {
    return node(node).port(number);
  }

  void connect(FakePort one, FakePort other) {
    one.peer = other;
    other.peer = one;
  }

  /** Makes a port one of this host's. */
  void own(String device, FakePort port, int subnet) {
    devices.put(device, new Device(port, subnet, false));
  }

  /** Makes a device one that sends no directed routes, with a plane that does. */
  void splitIntoPlanes(String device, String plane) {
    Device whole = devices.get(device);
    devices.put(device, new Device(whole.port(), whole.subnet(), true));
    devices.put(plane, whole);
  }

  @Override
  public List<String> devices() {
    return List.copyOf(devices.keySet());
  }

  @Override
  public List<MadPort> portsOf(String name) {
    return Optional.ofNullable(devices.get(name)).stream()
        .map(
            device ->
                new MadPort(
                    name,
                    device.port().number,
                    device.port().guid(),
                    device.port().peer != null,
                    0xfe80L << 48,
                    device.subnet(),
                    device.isSmDisabled(),
                    List.of(partitionKey)))
        .toList();
  }

  @Override
  public MadAgent open(MadPort port, Get.ManagementClass managementClass) {
    boolean isDirected = managementClass == Get.ManagementClass.DIRECTED_ROUTE;
    if (refusal != null) {
      throw refusal;
    } else if (isDirected && port.isSmDisabled()) {
      throw MeasurementException.setup("It has no SMI.", "Use a plane.");
    }
    openAgents++;
    return new Agent(devices.get(port.device()).port(), isDirected);
  }

  private final class Agent implements MadAgent {
    private final FakePort origin;
    private final boolean isDirected;
    private final Queue<Arrival> arrivals =
        new PriorityQueue<>(Comparator.comparing(Arrival::time));

    Agent(FakePort origin, boolean isDirected) {
      this.origin = origin;
      this.isDirected = isDirected;
    }

    @Override
    public void send(Get query, int transaction, Duration timeout) {
      sent.add(query);
      Optional<ByteBuffer> answer =
          Optional.ofNullable(isDirected ? follow(query.path()) : byLid.get(query.lid()))
              .filter(_ -> !loses.test(query))
              .flatMap(entry -> entry.node.answer(query, entry));
      if (answer.isPresent() || reportsTimeouts) {
        Status status = answer.isPresent() ? Status.Answered : Status.Unanswered;
        arrivals.add(
            new Arrival(
                clock.instant().plus(answer.isPresent() ? ROUND_TRIP : timeout),
                new Reply(transaction, status, answer.orElse(ByteBuffer.allocate(0)))));
      }
      mostInFlight = Math.max(mostInFlight, arrivals.size());
    }

    private FakePort follow(List<Integer> path) {
      FakePort reached = origin;
      for (int hop = 0; hop < path.size() && reached != null; hop++) {
        boolean passesOn = hop == 0 || reached.node.type == FakeNode.SWITCH;
        reached = passesOn ? reached.node.port(path.get(hop)).peer : null;
      }
      return reached;
    }

    @Override
    public Optional<Reply> receive(Duration longestWait) {
      Arrival next = arrivals.poll();
      Duration wait = next == null ? longestWait : Duration.between(clock.instant(), next.time());
      clock.sleep(wait.isNegative() ? Duration.ZERO : wait);
      return Optional.ofNullable(next).map(Arrival::reply);
    }

    @Override
    public void close() {
      openAgents--;
    }
  }
}
