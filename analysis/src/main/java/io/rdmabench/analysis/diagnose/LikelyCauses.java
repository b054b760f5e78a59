package io.rdmabench.analysis.diagnose;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.ceiling.Loss;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Links a finding about a slow or failed measurement to the issues on its ends that could explain
 * it. Each {@link Reason} says what it may cause, and how likely a cause it is.
 */
final class LikelyCauses {
  private static final int MAX_CAUSES = 3;

  /** A fault on a quarter of the nodes is in half the pairs of a ring, and so lowers the median. */
  private static final double MIN_SHARE_OF_NODES = 0.25;

  /**
   * The causes in a host's software. Hardware that is at fault shows in RDMA, and is named there.
   */
  private static final Set<Reason> CAUSES_OF_TCP =
      Set.of(
          Reason.SharedSubnet,
          Reason.MtuDiffers,
          Reason.FlowControlDiffers,
          Reason.ModuleOptionsDiffer,
          Reason.FarFromCard,
          Reason.InterruptsFar,
          Reason.CpuLimited,
          Reason.RunnerThrottled,
          Reason.RunnerPaused);

  /** What equal issues on different nodes have in common. */
  private record Signature(Reason reason, String detail) {
    /** No two ports have the same counts, so issues seen during traffic are equal within a rail. */
    static Signature of(HostIssue issue) {
      String rail = String.valueOf(issue.subject().rail());
      return new Signature(issue.reason(), issue.peers().isEmpty() ? issue.what() : rail);
    }
  }

  private final Plan plan;
  private final Fabric fabric;
  private final Set<String> doubtedNodes;
  private final Map<String, List<HostIssue>> issuesByNode;
  private final Map<Signature, List<HostIssue>> equalIssues;
  private final Map<String, List<Endpoint>> endsByNode = new LinkedHashMap<>();

  /** The doubted nodes are the ends of the pairs that missed an expectation. */
  LikelyCauses(Plan plan, Fabric fabric, List<HostIssue> issues, Set<String> doubtedNodes) {
    this.plan = plan;
    this.fabric = fabric;
    this.doubtedNodes = doubtedNodes;
    issuesByNode = issues.stream().collect(groupingBy(HostIssue::node));
    equalIssues = issues.stream().collect(groupingBy(Signature::of));
    for (FabricPort port : fabric.ports().values()) {
      endsByNode
          .computeIfAbsent(port.endpoint().node(), _ -> new ArrayList<>())
          .add(port.endpoint());
    }
  }

  /** Adds causes to a finding about a slow or failed measurement. Others are returned as is. */
  Finding explain(Finding finding, Loss loss) {
    Optional<Workload> workload =
        plan.workloads().stream().filter(each -> each.test().equals(finding.test())).findFirst();
    if (workload.isEmpty() || !Reason.of(finding).hasLikelyCauses()) {
      return finding;
    }
    List<HostIssue> causes =
        causesOf(finding, workload.get().settings(), new CauseFit(loss, fabric));
    var linked = new ArrayList<Finding.LikelyCause>();
    for (HostIssue cause : causes) {
      linked.add(
          new Finding.LikelyCause(
              cause.reason().name(), cause.node(), cause.subject().device(), cause.message()));
    }
    String remedy = finding.remedy();
    String explanation;
    // SlowedDown quotes the card's temperature, which may well explain it.
    if (causes.isEmpty()
        && (loss.equals(Loss.OUTSIDE_HOSTS) || Reason.of(finding) == Reason.SlowedDown)) {
      return finding.explained(finding.message(), remedy, linked);
    } else if (causes.isEmpty()) {
      explanation = "Nothing that was read on the hosts explains it.";
    } else if (causes.getFirst().reason().severity() == Severity.Info) {
      explanation =
          "No fault on the hosts explains it, though this may play a part: "
              + causes.getFirst().message();
    } else {
      explanation =
          "The likeliest cause: " + causes.getFirst().message() + " That fits, and is not proved.";
      remedy = causes.getFirst().remedy() + " If that does not help: " + remedy;
    }
    return finding.explained(finding.message() + " " + explanation, remedy, linked);
  }

  /** One issue for each reason that could explain the finding, the likeliest first. */
  private List<HostIssue> causesOf(Finding finding, Settings test, CauseFit size) {
    Reason reason = Reason.of(finding);
    List<Endpoint> ends = endsOf(finding);
    Set<String> suspects = ends.stream().map(Endpoint::node).collect(toSet());
    boolean isRelativeToPeers = reason != Reason.SlowFabric && reason != Reason.BelowExpectation;
    var common = new HashMap<Signature, Boolean>();
    var byReason = new TreeMap<Reason, List<HostIssue>>(Reason.LIKELIEST_CAUSE_FIRST);
    for (Endpoint end : ends) {
      for (HostIssue issue : issuesByNode.getOrDefault(end.node(), List.of())) {
        if (concerns(issue, end)
            && issue.reason().mayExplain(reason, test)
            && (test.transport().isRdma() || CAUSES_OF_TCP.contains(issue.reason()))
            && issue.canAffect(test.memory())
            && size.fits(issue.reason(), fabric.port(end.id()))
            && !(isRelativeToPeers
                && common.computeIfAbsent(
                    Signature.of(issue), same -> isCommonElsewhere(same, suspects)))) {
          byReason.computeIfAbsent(issue.reason(), _ -> new ArrayList<>()).add(issue);
        }
      }
    }
    return byReason.values().stream()
        .filter(same -> countNodes(same.stream()) >= MIN_SHARE_OF_NODES * suspects.size())
        .map(List::getFirst)
        .limit(MAX_CAUSES)
        .toList();
  }

  private List<Endpoint> endsOf(Finding finding) {
    Stream<String> nodes = endsByNode.keySet().stream();
    if (finding.node() != null) {
      nodes = Stream.concat(Stream.of(finding.node()), Stream.ofNullable(finding.peer()));
    } else if (finding.group() != null) {
      nodes =
          nodes.filter(
              node ->
                  endsByNode.getOrDefault(node, List.of()).stream()
                      .anyMatch(end -> fabric.groupOf(end.id()).equals(finding.group())));
    } else if (Reason.of(finding) == Reason.BelowExpectation) {
      nodes = nodes.filter(doubtedNodes::contains);
    }
    // In a test across rails, a finding does not say which rail its peer was on.
    boolean crossesRails =
        plan.tests().stream()
            .anyMatch(test -> test.name().equals(finding.test()) && test.pattern().crossesRails());
    return nodes
        .flatMap(node -> endsByNode.getOrDefault(node, List.of()).stream())
        .filter(
            end ->
                finding.rail() == null
                    || finding.rail().equals(end.rail())
                    || (crossesRails && end.node().equals(finding.peer())))
        .toList();
  }

  private static boolean concerns(HostIssue issue, Endpoint end) {
    Subject about = issue.subject();
    return about.device() == null
        || (about.device().equals(end.device())
            && (about.port() == null || about.port() == end.port()));
  }

  /**
   * Whether most of the other nodes have the issue too, in which case it cannot be why the suspects
   * are slower. What a node saw only in its traffic with suspects does not count as its own.
   */
  private boolean isCommonElsewhere(Signature signature, Set<String> suspects) {
    Stream<HostIssue> elsewhere =
        equalIssues.getOrDefault(signature, List.of()).stream()
            .filter(issue -> !suspects.contains(issue.node()))
            .filter(issue -> issue.peers().isEmpty() || !suspects.containsAll(issue.peers()));
    return 2 * countNodes(elsewhere) > endsByNode.size() - suspects.size();
  }

  private static long countNodes(Stream<HostIssue> issues) {
    return issues.map(HostIssue::node).distinct().count();
  }
}
