package io.rdmabench.analysis.diagnose;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Links a slow or failed measurement to the clues on its ends that could explain it. */
final class LikelyCauses {
  private static final int MAX_CAUSES = 3;

  /** A fault on a quarter of the nodes is in half the pairs of a ring, and so lowers the median. */
  private static final int NODES_PER_WIDESPREAD_CLUE = 4;

  /** What went wrong. */
  private enum Harm {
    LOW_BANDWIDTH,
    HIGH_LATENCY,
    NO_ANSWER
  }

  private static final Set<Harm> ANY = EnumSet.allOf(Harm.class);
  private static final Set<Harm> SLOWNESS = EnumSet.of(Harm.LOW_BANDWIDTH, Harm.HIGH_LATENCY);
  private static final Set<Harm> BANDWIDTH = EnumSet.of(Harm.LOW_BANDWIDTH);

  /**
   * What each clue can do, the likeliest first: what was seen to happen, then hard limits, then
   * settings that only may cost something.
   */
  private static final List<Map.Entry<Reason, Set<Harm>>> SUSPICIONS =
      List.of(
          Map.entry(Reason.LinkFlap, ANY),
          Map.entry(Reason.LinkRateLow, BANDWIDTH),
          Map.entry(Reason.PcieLinkDowngraded, SLOWNESS),
          Map.entry(Reason.BadCable, ANY),
          Map.entry(Reason.PacketLoss, SLOWNESS),
          Map.entry(Reason.RunnerThrottled, SLOWNESS),
          Map.entry(Reason.KernelError, ANY),
          Map.entry(Reason.PcieSlotTooSmall, BANDWIDTH),
          Map.entry(Reason.OnLoadCard, SLOWNESS),
          Map.entry(Reason.LinkBelowCard, BANDWIDTH),
          Map.entry(Reason.BondMemberDown, BANDWIDTH),
          Map.entry(Reason.RoceV1, EnumSet.of(Harm.NO_ANSWER)),
          Map.entry(Reason.AcsEnabled, SLOWNESS),
          Map.entry(Reason.GpuFarFromCard, SLOWNESS),
          Map.entry(Reason.IommuTranslates, ANY),
          Map.entry(Reason.PcieErrors, ANY),
          Map.entry(Reason.LinkErrors, ANY),
          Map.entry(Reason.Congestion, BANDWIDTH),
          Map.entry(Reason.ReceiverNotReady, SLOWNESS),
          Map.entry(Reason.FarFromCard, SLOWNESS),
          Map.entry(Reason.CpuLimited, SLOWNESS),
          Map.entry(Reason.FlowControlDiffers, BANDWIDTH),
          Map.entry(Reason.MtuDiffers, BANDWIDTH),
          Map.entry(Reason.RunnerPaused, SLOWNESS),
          Map.entry(Reason.FirmwareDiffers, SLOWNESS),
          Map.entry(Reason.InterruptsFar, EnumSet.of(Harm.HIGH_LATENCY)),
          Map.entry(Reason.DeepIdleStates, SLOWNESS),
          Map.entry(Reason.CpuGovernor, SLOWNESS),
          Map.entry(Reason.VirtualMachine, SLOWNESS));

  private static final Set<Reason> SLOW =
      EnumSet.of(
          Reason.SlowNode,
          Reason.SlowPort,
          Reason.SlowGroup,
          Reason.SlowRail,
          Reason.SlowPath,
          Reason.SlowFabric,
          Reason.BelowExpectation);
  private static final Set<Reason> FAILED =
      EnumSet.of(Reason.Unreachable, Reason.Stalled, Reason.CompletionError, Reason.PayloadCorrupt);

  private final Plan plan;
  private final Fabric fabric;
  private final Map<String, List<HostIssue>> cluesByNode;
  private final Map<String, List<Endpoint>> endsByNode;
  private final Map<List<Object>, List<HostIssue>> sameClues;

  LikelyCauses(Plan plan, Fabric fabric, List<HostIssue> clues) {
    this.plan = plan;
    this.fabric = fabric;
    cluesByNode = clues.stream().collect(groupingBy(HostIssue::node));
    endsByNode =
        fabric.ports().values().stream()
            .map(FabricPort::endpoint)
            .collect(groupingBy(Endpoint::node, LinkedHashMap::new, Collectors.toList()));
    sameClues = clues.stream().collect(groupingBy(LikelyCauses::gist));
  }

  /** The doubted nodes are those behind a missed expectation that names no pair. */
  Finding explain(Finding finding, Set<String> doubtedNodes) {
    Reason reason = Reason.of(finding);
    Optional<Harm> harm = harmOf(finding);
    if (harm.isEmpty()) {
      return finding;
    }
    List<Endpoint> ends = endsOf(finding, doubtedNodes);
    Set<String> nodes = ends.stream().map(Endpoint::node).collect(toCollection(LinkedHashSet::new));
    boolean byComparison = reason != Reason.SlowFabric && reason != Reason.BelowExpectation;
    var usual = new HashMap<List<Object>, Boolean>();
    Map<Reason, List<HostIssue>> candidates =
        ends.stream()
            .flatMap(
                end ->
                    cluesByNode.getOrDefault(end.node(), List.of()).stream()
                        .filter(clue -> concerns(clue, end)))
            .distinct()
            .filter(clue -> applies(clue, finding))
            .filter(
                clue ->
                    !byComparison
                        || !usual.computeIfAbsent(gist(clue), _ -> isUsualElsewhere(clue, nodes)))
            .collect(groupingBy(HostIssue::reason));
    List<HostIssue> causes =
        SUSPICIONS.stream()
            .filter(suspicion -> suspicion.getValue().contains(harm.get()))
            .map(suspicion -> candidates.getOrDefault(suspicion.getKey(), List.of()))
            .filter(
                same ->
                    !same.isEmpty()
                        && same.stream().map(HostIssue::node).distinct().count()
                                * NODES_PER_WIDESPREAD_CLUE
                            >= nodes.size())
            .map(List::getFirst)
            .limit(MAX_CAUSES)
            .toList();
    List<Finding.LikelyCause> linked =
        causes.stream()
            .map(
                clue ->
                    new Finding.LikelyCause(
                        clue.reason().name(), clue.node(), clue.subject().device(), clue.message()))
            .toList();
    if (causes.isEmpty() || causes.getFirst().reason().severity() == Severity.Info) {
      String verdict =
          causes.isEmpty()
              ? "Nothing that was read on the hosts explains it."
              : "No fault on the hosts explains it, though this may play a part: "
                  + causes.getFirst().message();
      return finding.explained(finding.message() + " " + verdict, finding.remedy(), linked);
    }
    return finding.explained(
        finding.message() + " The likeliest cause: " + causes.getFirst().message(),
        causes.getFirst().remedy() + " If that does not help: " + finding.remedy(),
        linked);
  }

  private Optional<Harm> harmOf(Finding finding) {
    Reason reason = Reason.of(finding);
    return settingsOf(finding)
        .flatMap(
            settings ->
                FAILED.contains(reason)
                    ? Optional.of(Harm.NO_ANSWER)
                    : Optional.of(
                            settings.measure() == Measure.Latency
                                ? Harm.HIGH_LATENCY
                                : Harm.LOW_BANDWIDTH)
                        .filter(_ -> SLOW.contains(reason)));
  }

  private Optional<Settings> settingsOf(Finding finding) {
    return plan.workloads().stream()
        .filter(workload -> workload.test().equals(finding.test()))
        .findFirst()
        .map(Workload::settings);
  }

  private boolean applies(HostIssue clue, Finding finding) {
    Settings settings = settingsOf(finding).orElseThrow();
    return switch (clue.reason()) {
      case AcsEnabled, IommuTranslates, GpuFarFromCard -> settings.memory().usesGpu();
      case InterruptsFar -> settings.completion() == Completion.Event;
      // The ceiling already allows for the rate at which all the links trained.
      case LinkBelowCard -> Reason.of(finding) == Reason.BelowExpectation;
      default -> clue.canHarm(settings.memory());
    };
  }

  private List<Endpoint> endsOf(Finding finding, Set<String> doubtedNodes) {
    Stream<String> nodes =
        finding.node() != null
            ? Stream.concat(Stream.of(finding.node()), Stream.ofNullable(finding.peer()))
            : endsByNode.keySet().stream()
                .filter(
                    node ->
                        finding.group() != null
                            ? finding.group().equals(fabric.groups().get(node))
                            : Reason.of(finding) != Reason.BelowExpectation
                                || doubtedNodes.contains(node));
    // Across rails, a finding does not say on which of them its peer was.
    boolean anyRailOfPeer =
        plan.tests().stream()
            .anyMatch(test -> test.name().equals(finding.test()) && test.pattern().crossesRails());
    return nodes
        .flatMap(node -> endsByNode.getOrDefault(node, List.of()).stream())
        .filter(
            end ->
                finding.rail() == null
                    || finding.rail().equals(end.rail())
                    || (anyRailOfPeer && end.node().equals(finding.peer())))
        .toList();
  }

  private static boolean concerns(HostIssue clue, Endpoint end) {
    Subject about = clue.subject();
    return about.device() == null
        || (about.device().equals(end.device())
            && (about.port() == null || about.port() == end.port()));
  }

  /**
   * What most of the fast nodes have too cannot be why these are slower. What they saw only while
   * they met a suspect is the suspect's.
   */
  private boolean isUsualElsewhere(HostIssue clue, Set<String> suspects) {
    long othersHaving =
        sameClues.getOrDefault(gist(clue), List.of()).stream()
            .filter(
                same ->
                    !suspects.contains(same.node())
                        && (same.peers().isEmpty() || !suspects.containsAll(same.peers())))
            .map(HostIssue::node)
            .distinct()
            .count();
    return 2 * othersHaving > endsByNode.size() - suspects.size();
  }

  /**
   * No two ports count quite the same, so what came of traffic is compared by its reason, on its
   * rail.
   */
  private static List<Object> gist(HostIssue clue) {
    return List.of(
        clue.reason(),
        clue.peers().isEmpty() ? clue.what() : String.valueOf(clue.subject().rail()));
  }
}
