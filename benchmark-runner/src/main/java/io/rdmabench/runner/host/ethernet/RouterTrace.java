package io.rdmabench.runner.host.ethernet;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.linux.UdpProbe;
import io.rdmabench.runner.ffm.linux.UdpProbe.Answer;
import io.rdmabench.runner.ffm.verbs.AddressVector;
import io.rdmabench.runner.host.port.PortAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the routers on the path of a RoCE v2 flow, with probes that look like the flow to a router
 * and expire on the way.
 *
 * <p>Such a probe must not reach the peer's card, which would count it as a damaged packet. So an
 * ordinary traceroute to a closed port comes first. It gives the number of routers, and the first
 * and the last of them. The flow's own probes are only for those in between, which leaves a margin
 * of one router where its path is shorter.
 */
public final class RouterTrace {
  private static final int ROCE_PORT = 4791;
  private static final int TRACEROUTE_PORT = 33434;
  private static final int MAX_TTL = 12;
  private static final int MAX_SILENT_ROUTERS = 3;
  private static final int MAX_SILENT_LABELS = 5;
  private static final int LENGTH_SAMPLES = 6;

  private static final Duration TIME_LIMIT = Duration.ofSeconds(3);
  private static final Duration ANSWER_TIMEOUT = Duration.ofMillis(100);
  private static final Duration PROBE_GAP = Duration.ofMillis(2);

  /**
   * After a burst of six, Linux sends a host one ICMP error a second. Switches do much the same.
   */
  private static final Duration RATE_LIMIT_INTERVAL = Duration.ofSeconds(1);

  private final String networkInterface;
  private final InetAddress source;
  private final InetAddress target;
  private final int trafficClass;
  private final long deadlineNanos = System.nanoTime() + TIME_LIMIT.toNanos();
  private Duration answerTimeout = ANSWER_TIMEOUT;

  /** What the ordinary traceroute has found, by TTL. */
  private final TreeMap<Integer, String> routers = new TreeMap<>();

  private @Nullable Integer peerTtl;

  private RouterTrace(String networkInterface, InetAddress source, InetAddress target, int dscp) {
    this.networkInterface = networkInterface;
    this.source = source;
    this.target = target;
    trafficClass = AddressVector.trafficClass(dscp);
  }

  /**
   * Returns the route of the path's flow label, and then those of the next labels that were
   * answered in time. It is empty if nothing can be traced, and takes three seconds at most.
   */
  public static List<FlowRoute> of(
      Endpoint self, Endpoint peer, PathAttributes path, int otherLabels) {
    Optional<InetAddress> source = routableAddressOf(self);
    Optional<InetAddress> target = routableAddressOf(peer);
    Integer label = path.flowLabel();
    if (label == null
        || source.isEmpty()
        || target.isEmpty()
        || !source.get().getClass().isInstance(target.get())) {
      return List.of();
    }
    Optional<IpAddress> own = PortAddresses.find(source.get());
    if (own.isEmpty()) {
      return List.of();
    } else if (own.get().sharesSubnetWith(new IpAddress(target.get().getHostAddress(), 0, ""))) {
      return List.of(new FlowRoute(label, List.of()));
    }
    return new RouterTrace(own.get().networkInterface(), source.get(), target.get(), path.dscp())
        .routes(label, otherLabels);
  }

  private static Optional<InetAddress> routableAddressOf(Endpoint end) {
    return Optional.ofNullable(end.gid())
        .filter(gid -> gid.type() == Gid.Type.RoceV2)
        .map(Gid::address);
  }

  private List<FlowRoute> routes(int label, int otherLabels) {
    traceroute();
    if (routers.isEmpty()) {
      return hasBothEnds() ? List.of(new FlowRoute(label, List.of())) : List.of();
    }
    int maxTtl = maxSafeTtl();
    var own = new HashMap<Integer, String>();
    if (!follow(label, maxTtl, own)) {
      // The wait for the missing answer was part of the interval.
      awaitRetry(RATE_LIMIT_INTERVAL.minus(answerTimeout));
      follow(label, maxTtl, own);
    }
    var routes = new ArrayList<>(List.of(route(label, own)));
    for (int step = 1, silent = 0; step <= otherLabels && silent < MAX_SILENT_LABELS; step++) {
      int other = PathAttributes.flowLabelAfter(label, step);
      var found = new HashMap<Integer, String>();
      if (follow(other, maxTtl, found)) {
        routes.add(route(other, found));
        silent = 0;
      } else {
        silent++;
      }
    }
    return routes;
  }

  /** Each probe has another source port, so a second try may get round a dead or mute router. */
  private void traceroute() {
    tracerouteOnce();
    if (!hasBothEnds()) {
      tracerouteOnce();
    }
    if (!hasBothEnds()) {
      awaitRetry(RATE_LIMIT_INTERVAL);
      tracerouteOnce();
    }
  }

  private void tracerouteOnce() {
    for (int ttl = 1; ttl < requireNonNullElse(peerTtl, MAX_TTL); ttl++) {
      if (ttl > lastAnsweredTtl() + MAX_SILENT_ROUTERS) {
        return;
      } else if (!routers.containsKey(ttl)) {
        probeClosedPort(ttl);
      }
    }
  }

  private void probeClosedPort(int ttl) {
    Answer answer = probe(0, TRACEROUTE_PORT, 0, ttl).orElse(null);
    if (answer != null && answer.kind() == Answer.Kind.Expired) {
      routers.putIfAbsent(ttl, answer.address());
    } else if (answer != null && answer.kind() == Answer.Kind.Arrived) {
      peerTtl = ttl;
      routers.tailMap(ttl).clear();
    }
  }

  private boolean hasBothEnds() {
    return peerTtl != null
        && (peerTtl == 1 || (routers.containsKey(1) && routers.containsKey(peerTtl - 1)));
  }

  private int lastAnsweredTtl() {
    return routers.isEmpty() ? 0 : routers.lastKey();
  }

  private int routerCount() {
    return peerTtl == null ? lastAnsweredTtl() : peerTtl - 1;
  }

  /**
   * Silence proves no router, since the peer limits its answers too. A long path may have short
   * cuts beside it, so more source ports try whether they reach the peer sooner.
   */
  private int maxSafeTtl() {
    for (int sample = 0; sample < LENGTH_SAMPLES && routerCount() > 3; sample++) {
      probeClosedPort(routerCount() - 1);
    }
    return Math.min(routerCount() - 1, lastAnsweredTtl());
  }

  /** Asks the routers between the first and the last that are not yet found. True if all are. */
  private boolean follow(int label, int maxTtl, Map<Integer, String> found) {
    boolean isComplete = true;
    for (int ttl = 2; ttl <= maxTtl; ttl++) {
      if (!found.containsKey(ttl)) {
        Answer answer =
            probe(PathAttributes.udpSourcePortOf(label), ROCE_PORT, label, ttl).orElse(null);
        if (answer == null) {
          isComplete = false;
          continue;
        }
        // A router that has no way on says so to every probe, whatever its TTL.
        if (!found.containsValue(answer.address()) && !answer.address().equals(routers.get(1))) {
          found.put(ttl, answer.address());
        }
        if (answer.kind() != Answer.Kind.Expired) {
          break;
        }
      }
      if (isLastRouter(found.get(ttl))) {
        break;
      }
    }
    return isComplete;
  }

  private boolean isLastRouter(@Nullable String address) {
    return address != null && address.equals(routers.get(routerCount()));
  }

  private FlowRoute route(int label, Map<Integer, String> between) {
    var hops = new ArrayList<FlowRoute.Hop>();
    for (int ttl = 1; ttl <= routerCount(); ttl++) {
      String address = (ttl == 1 || ttl == routerCount() ? routers : between).get(ttl);
      hops.add(FlowRoute.Hop.router(address));
      if (isLastRouter(address)) {
        break;
      }
    }
    return new FlowRoute(label, List.copyOf(hops));
  }

  private Optional<Answer> probe(int sourcePort, int port, int label, int ttl) {
    pause(PROBE_GAP);
    Duration wait = withinDeadline(answerTimeout);
    if (!wait.isPositive()) {
      return Optional.empty();
    }
    var from = new InetSocketAddress(source, sourcePort);
    var to = new InetSocketAddress(target, port);
    try {
      return new UdpProbe(networkInterface, from, to, trafficClass, label).send(ttl, wait);
    } catch (MeasurementException portTakenOrNoRoute) {
      return Optional.empty();
    }
  }

  /** The silence may also be that of a slow router, so later probes wait longer. */
  private void awaitRetry(Duration time) {
    pause(time);
    answerTimeout = ANSWER_TIMEOUT.multipliedBy(2);
  }

  private void pause(Duration time) {
    try {
      Thread.sleep(withinDeadline(time));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Duration withinDeadline(Duration time) {
    long leftNanos = Thread.currentThread().isInterrupted() ? 0 : deadlineNanos - System.nanoTime();
    return Duration.ofNanos(Math.clamp(leftNanos, 0, time.toNanos()));
  }
}
