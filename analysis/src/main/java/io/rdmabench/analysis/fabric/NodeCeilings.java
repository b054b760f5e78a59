package io.rdmabench.analysis.fabric;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.ceiling.HostLimit;
import io.rdmabench.model.host.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Lowers the ceilings of one node's ports to what they cross inside it, and share there. */
final class NodeCeilings {
  private final List<FabricPort> ports;
  private final List<List<HostLimit>> crossed;

  /** The positions of the ports that cross each limit, by its kind and id. */
  private final Map<String, List<Integer>> users = new HashMap<>();

  /** The ports come with the ceilings of their cables. */
  NodeCeilings(Host host, List<FabricPort> ports) {
    this.ports = ports.stream().filter(port -> port.ceiling() != null).toList();
    crossed =
        this.ports.stream()
            .map(port -> HostLimit.crossedBy(port.port(), host, requireNonNull(port.ceiling())))
            .toList();
    for (int i = 0; i < crossed.size(); i++) {
      for (HostLimit limit : crossed.get(i)) {
        users.computeIfAbsent(limit.kind() + limit.id(), _ -> new ArrayList<>()).add(i);
      }
    }
  }

  /** Those of the ports that have a ceiling. */
  List<FabricPort> apply() {
    List<Ceiling> onHost = ceilings(_ -> true);
    List<Ceiling> onGpu = ceilings(limit -> limit.kind() != HostLimit.Kind.SWITCH_UPLINK);
    var limited = new ArrayList<FabricPort>();
    for (int i = 0; i < ports.size(); i++) {
      FabricPort port = ports.get(i);
      List<HostLimit> shared =
          crossed.get(i).stream().filter(limit -> usersOf(limit).size() > 1).toList();
      limited.add(
          new FabricPort(
              port.endpoint(), port.rail(), port.port(), onHost.get(i), onGpu.get(i), shared));
    }
    return limited;
  }

  private List<Ceiling> ceilings(Predicate<HostLimit> applies) {
    double[] aloneGbps =
        crossed.stream()
            .mapToDouble(
                own ->
                    own.stream().filter(applies).mapToDouble(HostLimit::gbps).min().orElseThrow())
            .toArray();
    double[] shareGbps = shares(aloneGbps, applies);
    var ceilings = new ArrayList<Ceiling>();
    for (int i = 0; i < ports.size(); i++) {
      double memberGbps = requireNonNull(ports.get(i).ceiling()).onePathGbps();
      ceilings.add(
          new Ceiling(
              Math.min(shareGbps[i], memberGbps),
              aloneGbps[i],
              Math.min(aloneGbps[i], memberGbps)));
    }
    return ceilings;
  }

  /** Max-min fair shares: the ports of the tightest limit split it, and the others go on. */
  private double[] shares(double[] aloneGbps, Predicate<HostLimit> applies) {
    if (users.values().stream().allMatch(each -> each.size() == 1)) {
      return aloneGbps;
    }
    double[] shareGbps = new double[ports.size()];
    var open =
        new ArrayList<>(crossed.stream().flatMap(List::stream).filter(applies).distinct().toList());
    while (!open.isEmpty()) {
      HostLimit tightest = Collections.min(open, comparingDouble(limit -> split(limit, shareGbps)));
      double gbps = split(tightest, shareGbps);
      usersOf(tightest).stream().filter(i -> shareGbps[i] == 0).forEach(i -> shareGbps[i] = gbps);
      open.removeIf(limit -> usersOf(limit).stream().allMatch(i -> shareGbps[i] != 0));
    }
    return shareGbps;
  }

  /** What is left of a limit for each of its ports that has no share yet. */
  private double split(HostLimit limit, double[] shareGbps) {
    double leftGbps = limit.gbps();
    int waiting = 0;
    for (int i : usersOf(limit)) {
      leftGbps -= shareGbps[i];
      waiting += shareGbps[i] == 0 ? 1 : 0;
    }
    return Math.max(Double.MIN_NORMAL, leftGbps) / waiting;
  }

  private List<Integer> usersOf(HostLimit limit) {
    return requireNonNull(users.get(limit.kind() + limit.id()));
  }
}
