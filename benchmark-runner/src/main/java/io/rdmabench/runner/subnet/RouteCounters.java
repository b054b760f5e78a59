package io.rdmabench.runner.subnet;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.protocol.SurveyStep.LocalPort;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.ffm.umad.Umad;
import io.rdmabench.runner.subnet.RouteTracer.Trace;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the counters along a flow's route over one measurement. Any thread may call it. No call
 * throws, and each ends within about two seconds.
 */
public final class RouteCounters {
  private static final Map<LocalPort, RouteTracer> TRACERS = new ConcurrentHashMap<>();

  private final RouteTracer tracer;
  private final int peerLid;
  private final Trace atStart;

  private RouteCounters(RouteTracer tracer, int peerLid, Trace atStart) {
    this.tracer = tracer;
    this.peerLid = peerLid;
    this.atStart = atStart;
  }

  /** It is empty where the switches are hidden, or may route adaptively. */
  public static Optional<RouteCounters> follow(String device, int port, int peerLid) {
    return follow(
        TRACERS.computeIfAbsent(
            new LocalPort(device, port),
            local -> new RouteTracer(new Umad(), local, RunnerClock.SYSTEM)),
        peerLid);
  }

  static Optional<RouteCounters> follow(RouteTracer tracer, int peerLid) {
    return tracer.trace(peerLid).map(trace -> new RouteCounters(tracer, peerLid, trace));
  }

  /** Returns the route with the rise of its counters, unless it is another one now. */
  public Optional<FlowRoute> finish() {
    return tracer
        .trace(peerLid)
        .filter(atStart::hasSameEnds)
        .map(
            now ->
                new FlowRoute(
                    null,
                    IntStream.range(0, now.ends().size() / 2)
                        .mapToObj(cable -> hop(now, 2 * cable))
                        .toList()));
  }

  private FlowRoute.Hop hop(Trace now, int sender) {
    RouteWalk.End end = now.ends().get(sender);
    return new FlowRoute.Hop(
        TopologyNode.guid(end.responder().node().guid()),
        Integer.toString(end.port()),
        rise(now, sender),
        rise(now, sender + 1));
  }

  private @Nullable Counters rise(Trace now, int end) {
    Counters before = atStart.counters().get(end);
    Counters after = now.counters().get(end);
    return before == null || after == null ? null : after.since(before);
  }
}
