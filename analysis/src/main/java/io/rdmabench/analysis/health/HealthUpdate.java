package io.rdmabench.analysis.health;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.PortLimit;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.NodeFaults;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What one run's verdict changes in the records of its nodes. A pass clears a fault only if its run
 * could have found that fault again, so a quick check of another rail or of latency leaves it.
 */
public final class HealthUpdate {
  private static final int MAX_MESSAGE_LENGTH = 400;

  /** Larger messages show nothing more about a port. */
  private static final long TELLING_MESSAGE_BYTES = Sizes.MIB;

  private final String run;
  private final Instant now;
  private final Plan plan;
  private final Verdict verdict;
  private final Map<String, Host> hosts;
  private final Map<String, List<Finding>> proved;
  private final Map<String, String> failed;
  private final Set<String> passed;
  private final int rails;

  public HealthUpdate(
      String run,
      Instant now,
      Plan plan,
      Verdict verdict,
      List<Host> hosts,
      List<NodeSummary> nodes) {
    this.run = run;
    this.now = now;
    this.plan = plan;
    this.verdict = verdict;
    this.hosts = hosts.stream().collect(toMap(Host::node, host -> host));
    // An inspection passes no node, so it could never take back what it set.
    proved =
        NodeFaults.in(verdict.phase(), plan.isInspectOnly() ? List.of() : verdict.findings(), hosts)
            // With no other node to bear it out, a declared rate or MTU may be a typing error.
            .filter(finding -> hosts.size() > 1 || !Reason.of(finding).comparesHosts())
            .collect(groupingBy(finding -> requireNonNull(finding.node())));
    failed =
        nodes.stream()
            .filter(node -> !node.faults().isEmpty() && !plan.isInspectOnly())
            .collect(toMap(NodeSummary::node, node -> node.faults().getFirst().reason()));
    passed =
        nodes.stream()
            .filter(node -> node.verdict() == NodeSummary.NodeVerdict.Passed)
            .map(NodeSummary::node)
            .collect(toSet());
    rails = proved.isEmpty() ? 0 : railsOfRun();
  }

  /** The new record of each of these nodes. */
  public Map<String, NodeHealth> applyTo(Map<String, NodeHealth> known) {
    var examined = new HashSet<>(proved.keySet());
    known.keySet().stream()
        .filter(
            node -> passed.contains(node) && !requireNonNull(known.get(node)).faults().isEmpty())
        .forEach(examined::add);
    var traffic = new NodeTraffic(plan, verdict.results(), examined);
    return known.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, node -> update(node.getKey(), node.getValue(), traffic)));
  }

  private NodeHealth update(String node, NodeHealth was, NodeTraffic traffic) {
    var faults = new ArrayList<ProvedFault>();
    for (Finding finding : proved.getOrDefault(node, List.of())) {
      faults.add(faultOf(finding, traffic));
    }
    boolean provedAnew = !faults.isEmpty();
    boolean mayClear = passed.contains(node) && verdict.phase() != Phase.Error;
    List<ProvedFault> remaining =
        was.faults().stream()
            .filter(old -> faults.stream().noneMatch(old::isOfSamePart))
            .filter(old -> !mayClear || !isCleared(old, node, traffic))
            .toList();
    faults.addAll(remaining);
    String doubt = passed.contains(node) ? null : was.doubt();
    if (failed.containsKey(node) && !provedAnew) {
      doubt =
          "The benchmark %s failed it with %s, which proves no fault in the node itself."
              .formatted(run, failed.get(node));
    }
    return was.with(faults, passed.contains(node), doubt, provedAnew);
  }

  private ProvedFault faultOf(Finding finding, NodeTraffic traffic) {
    String node = requireNonNull(finding.node());
    List<NodeTraffic.PortRow> failing =
        traffic
            .of(node)
            .filter(
                each ->
                    each.row().grade().fails()
                        && each.row().workload().test().equals(finding.test()))
            .filter(each -> finding.rail() == null || finding.rail().equals(each.port().rail()))
            .toList();
    boolean ofCounters = Reason.isFromCounters(finding.reason());
    return new ProvedFault(
        finding.reason(),
        StringUtils.abbreviate(finding.message(), "…", MAX_MESSAGE_LENGTH),
        run,
        now,
        physicalPortOf(node, finding.device(), finding.port()),
        rails,
        failing.isEmpty() ? storageTraffic(finding) : trafficOf(failing),
        portOf(node, finding.device(), finding.port())
            .map(port -> NodeFaults.settingOf(finding.reason(), port))
            .orElse(null),
        ofCounters && plan.tests().stream().anyMatch(test -> !plan.metricOf(test).isLatency()),
        plan.tests().stream()
            .filter(
                test -> finding.test() == null ? ofCounters : test.name().equals(finding.test()))
            .mapToLong(HealthUpdate::burnInSeconds)
            .max()
            .orElse(0),
        plan.tests().stream()
            .filter(
                test ->
                    Reason.of(finding) == Reason.AboveErrorMark
                        && test.name().equals(finding.test()))
            .map(HealthUpdate::limitsOf)
            .findFirst()
            .orElse(Map.of()));
  }

  private ProvedFault.Traffic trafficOf(List<NodeTraffic.PortRow> failing) {
    NodeTraffic.PortRow first = failing.getFirst();
    PairResult row = first.row();
    Settings settings = first.settings();
    PeerGroup group = row.hasValue() ? row.group() : null;
    double tolerance =
        row.metric().isLatency() ? plan.latencyTolerance() : plan.bandwidthTolerance();
    return new ProvedFault.Traffic(
        row.workload(),
        row.metric(),
        settings != null && settings.memory().usesGpu(),
        settings != null && settings.verifyEveryMessage() && !row.hasValue(),
        first.isLoopback(),
        failing.stream().flatMap(each -> each.directions().stream()).collect(toSet()),
        group == null
            ? null
            : Figures.rounded(row.metric().worstWithin(tolerance, group.reference())));
  }

  /** A client that could not attach its storage has no row. */
  private ProvedFault.@Nullable Traffic storageTraffic(Finding finding) {
    return plan.storageTests().stream()
        .filter(test -> test.name().equals(finding.test()))
        .findFirst()
        .map(test -> new WorkloadId(test.name(), 0, 0, test.work().profiles().getFirst()))
        .map(
            id ->
                new ProvedFault.Traffic(
                    id, Metric.BandwidthGbps, false, false, false, Set.of(), null))
        .orElse(null);
  }

  private boolean isCleared(ProvedFault fault, String node, NodeTraffic traffic) {
    if (Reason.comesAndGoes(fault.reason())
        && traffic.of(node).anyMatch(each -> each.row().grade() == Grade.Recovered)) {
      return false;
    }
    ProvedFault.Traffic shown = fault.traffic();
    Map<String, List<NodeTraffic.PortRow>> byPort =
        traffic
            .of(node)
            .filter(
                each ->
                    each.passes()
                        && hasRisen(each, fault)
                        && asksAsMuch(each, fault)
                        && wouldShow(each, shown))
            .collect(
                groupingBy(
                    each ->
                        requireNonNullElse(
                            physicalPortOf(node, each.port().device(), each.port().port()),
                            each.port().rail())));
    byPort
        .values()
        .removeIf(
            rows ->
                shown != null
                    && !rows.stream()
                        .flatMap(each -> each.directions().stream())
                        .toList()
                        .containsAll(shown.directions()));
    if (shown != null && shown.workload().isStorage()) {
      return !byPort.isEmpty();
    }
    // A new card in another slot takes the place of the one that is gone.
    boolean isStillThere =
        requireNonNull(hosts.get(node)).ports().stream()
            .map(Port::physicalPort)
            .anyMatch(port -> port.equals(fault.physicalPort()));
    return isStillThere
        ? byPort.containsKey(fault.physicalPort())
        : byPort.values().stream()
                .flatMap(List::stream)
                .map(each -> each.port().rail())
                .distinct()
                .count()
            >= Math.max(1, fault.rails());
  }

  /**
   * A run that declares no rate or MTU, or has only equal nodes, passes a port that is unchanged.
   */
  private boolean hasRisen(NodeTraffic.PortRow later, ProvedFault fault) {
    Double was = fault.setting();
    Endpoint end = later.port();
    return was == null
        || portOf(end.node(), end.device(), end.port())
            .map(port -> NodeFaults.settingOf(fault.reason(), port))
            .filter(is -> is > was)
            .isPresent();
  }

  private boolean asksAsMuch(NodeTraffic.PortRow later, ProvedFault fault) {
    return later.settings() == null
        || plan.tests().stream()
            .filter(test -> test.name().equals(later.row().workload().test()))
            .anyMatch(
                test ->
                    burnInSeconds(test) >= fault.burnInSeconds()
                        && !(fault.needsBandwidth() && plan.metricOf(test).isLatency())
                        && fault.isAsStrict(limitsOf(test)));
  }

  private static Map<PortLimit.Kind, Double> limitsOf(TestPlan test) {
    return test.portLimits().stream().collect(toMap(PortLimit::kind, PortLimit::limit, Math::min));
  }

  private static boolean wouldShow(
      NodeTraffic.PortRow later, ProvedFault.@Nullable Traffic earlier) {
    Settings settings = later.settings();
    PairResult row = later.row();
    if (earlier != null && earlier.workload().isStorage()) {
      return settings == null
          && row.workload().test().equals(earlier.workload().test())
          && Objects.equals(row.workload().profile(), earlier.workload().profile())
          && measuresUp(row, earlier);
    } else if (settings == null || !settings.transport().isRdma()) {
      return false;
    } else if (earlier == null) {
      return !later.isLoopback();
    }
    return isSameKind(later, settings, earlier) && measuresUp(row, earlier);
  }

  private static boolean isSameKind(
      NodeTraffic.PortRow later, Settings settings, ProvedFault.Traffic earlier) {
    PairResult row = later.row();
    return row.metric() == earlier.metric()
        && settings.memory().usesGpu() == earlier.usesGpu()
        && (settings.verifyEveryMessage() || !earlier.checksEveryMessage())
        && (earlier.isLoopback() || !later.isLoopback())
        && tellingBytes(row.workload()) == tellingBytes(earlier.workload())
        && row.workload().queuePairs() == earlier.workload().queuePairs();
  }

  private static long tellingBytes(WorkloadId workload) {
    return Math.min(TELLING_MESSAGE_BYTES, workload.messageSizeBytes());
  }

  /** Two slow nodes pass against each other, and a run with a wide tolerance passes anything. */
  private static boolean measuresUp(PairResult row, ProvedFault.Traffic earlier) {
    return earlier.required() == null || row.metric().score(row.value(), earlier.required()) >= 1;
  }

  private @Nullable String physicalPortOf(
      String node, @Nullable String device, @Nullable Integer port) {
    return portOf(node, device, port).map(Port::physicalPort).orElse(null);
  }

  private Optional<Port> portOf(String node, @Nullable String device, @Nullable Integer port) {
    return device == null
        ? Optional.empty()
        : requireNonNull(hosts.get(node)).port(device, requireNonNullElse(port, 1));
  }

  private int railsOfRun() {
    return (int)
        verdict.results().series().stream()
            .filter(series -> !series.workload().isStorage())
            .limit(1)
            .flatMap(series -> series.rows().stream())
            .map(row -> row.client().rail())
            .distinct()
            .count();
  }

  private static long burnInSeconds(TestPlan test) {
    return test.burnIn() == null ? 0 : test.burnIn().toSeconds();
  }
}
