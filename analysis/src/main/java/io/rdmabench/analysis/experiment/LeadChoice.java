package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.workload.Experiment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses the slow flows that are followed up. Flows that collide are slow too, and a large fabric
 * has thousands of those, so only the slowest of each round and rail are taken.
 */
final class LeadChoice {
  private static final int MAX_LONE_READINGS = 48;
  private static final double MAX_SCORE = 0.75;

  /** A node runs one experiment at a time, so its leads set the length of a pass. */
  private static final int MAX_LEADS_PER_NODE = 20;

  private final Map<Lead, Reading> chosen = new LinkedHashMap<>();
  private final List<Candidate> waiting = new ArrayList<>();
  private final Set<List<Object>> flows = new HashSet<>();
  private int sampled;
  private int lone;

  private record Candidate(Lead lead, Reading reading, double score) {}

  /** Adds a workload's unexplained readings. Uneven ones count only if paths are to be searched. */
  void add(
      Examination exam,
      SlowFlowsByRound slowFlows,
      boolean searchesPaths,
      Predicate<End> isAtFault) {
    Stream<Reading> uneven = searchesPaths ? unevenIn(exam, isAtFault) : Stream.empty();
    for (Reading reading :
        Stream.concat(exam.unexplained().filter(not(Reading::failed)), uneven).toList()) {
      Lead lead =
          searchesPaths
              ? Lead.of(exam, reading)
              : new Lead(exam, reading.pair(), reading.otherFlowLabel(), false);
      boolean isLow = exam.isLow(reading);
      boolean isAlwaysFollowed =
          !exam.counts(reading)
              || (isLow
                  && (reading.isQuiet()
                      || (!slowFlows.includesOthers(exam, reading)
                          && ++lone <= MAX_LONE_READINGS)));
      // Several queue pairs hide a slow path, since those on other paths take up what it leaves.
      lead = isAlwaysFollowed || !searchesPaths ? lead : lead.narrowed();
      if (isAlwaysFollowed || isUnderWay(lead)) {
        sampled += chosen.putIfAbsent(lead, reading) == null && !isAlwaysFollowed ? 1 : 0;
        flows.add(flowOf(lead));
      } else if (!lead.isCleared()) {
        waiting.add(new Candidate(lead, reading, scoreOf(exam, reading)));
      }
    }
  }

  private static boolean isUnderWay(Lead lead) {
    return lead.tries().stream()
        .anyMatch(each -> each.is(Experiment.Kind.SamePath) || each.is(Experiment.Kind.OnePath));
  }

  private static Stream<Reading> unevenIn(Examination exam, Predicate<End> isAtFault) {
    return exam.uneven().stream()
        .filter(each -> exam.flowLabelOf(each.pair()) != null && exam.counts(each))
        .filter(
            each ->
                exam.areCleared(each.pair())
                    && exam.endsOf(each.pair()).stream().noneMatch(isAtFault))
        .filter(each -> scoreOf(exam, each) < Math.min(MAX_SCORE, 1 - exam.criteria().tolerance()));
  }

  /** Each lead, with the first reading that pointed to it. */
  Map<Lead, Reading> leads(int ports) {
    int quota = Trial.Spacing.FIRST.rounds() * Math.max(2, ports / Trial.PORTS_PER_FLOW);
    var placeInRound = new IdentityHashMap<Candidate, Integer>();
    var taken = new HashMap<List<Object>, Integer>();
    var slowestFirst = new ArrayList<Candidate>();
    for (Candidate each : waiting.stream().sorted(comparingDouble(Candidate::score)).toList()) {
      if (!flows.add(flowOf(each.lead()))) {
        continue;
      }
      slowestFirst.add(each);
      List<Object> round =
          List.of(each.lead().exam(), each.reading().round(), each.lead().pair().client().rail());
      placeInRound.put(each, taken.merge(round, 1, Integer::sum));
    }
    // The slowest of one round may all have met on one link, so each counts for less than the last.
    double perRound = Math.max(2, (double) quota / Math.max(1, taken.size()));
    var leadsByNode = new HashMap<String, Integer>();
    chosen.keySet().forEach(lead -> takeTimeOfNodes(lead, leadsByNode));
    slowestFirst.sort(
        comparingDouble(
            each -> each.score() * (1 + placeInRound.getOrDefault(each, 0) / perRound / 2)));
    for (Candidate each :
        slowestFirst.subList(0, Math.clamp((long) quota - sampled, 0, slowestFirst.size()))) {
      if (takeTimeOfNodes(each.lead(), leadsByNode)) {
        chosen.put(each.lead(), each.reading());
      }
    }
    return chosen;
  }

  /** Returns whether both nodes had room for one more lead. */
  private static boolean takeTimeOfNodes(Lead lead, Map<String, Integer> leadsByNode) {
    List<String> nodes = lead.pair().nodes();
    boolean hasRoom =
        nodes.stream().allMatch(node -> leadsByNode.getOrDefault(node, 0) < MAX_LEADS_PER_NODE);
    if (hasRoom) {
      nodes.forEach(node -> leadsByNode.merge(node, 1, Integer::sum));
    }
    return hasRoom;
  }

  /** The rate of the slowest queue pair, as a share of what each should get. */
  private static double scoreOf(Examination exam, Reading reading) {
    Reading.SlowestQueuePair slowest = reading.remarks().slowest();
    double ceilingGbps =
        exam.aloneGbps(reading.pair()) * exam.criteria().workload().settings().summedDirections();
    double score =
        exam.isBond(reading.pair()) ? exam.valueOf(reading) / ceilingGbps : exam.scoreOf(reading);
    return score * (slowest == null ? 1 : slowest.share());
  }

  /** A write and the opposite read move their data over the same path. */
  private static List<Object> flowOf(Lead lead) {
    return List.of(
        Set.copyOf(lead.exam().endsOf(lead.pair())), requireNonNullElse(lead.flowLabel(), 0));
  }
}
