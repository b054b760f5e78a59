package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.experiment.Examination.Explanation;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Looks for slow and dead paths between ports that do well with others. */
final class PathInquiry {
  /** Each takes some rounds of its own. More would add little, since the run fails anyway. */
  private static final int MAX_CONFIRMED = 12;

  private static final int CONFIRMED_AT_ONCE = 8;
  private static final int MAX_TRIES_IN_COMPANY = 4;
  private static final int MAX_VARIED_FAILURES = 4;

  private static final int MIN_SLOW_PAIRS_PER_GOOD = 3;

  final List<Trial> trials = new ArrayList<>();
  final List<Fault> faults = new ArrayList<>();

  private final Peers peers;
  private final boolean besideJobs;
  private final Map<Lead, Explanation> results = new HashMap<>();
  private final Set<Set<PortId>> slowPairs = new HashSet<>();
  private final Set<List<String>> slowGroups = new HashSet<>();

  /** The rate of one path, in each workload in which all paths are narrower than the ports. */
  private final Map<Examination, Double> narrowPaths = new HashMap<>();

  PathInquiry(List<Examination> exams, Peers peers, Map<Lead, Reading> leads, boolean besideJobs) {
    this.peers = peers;
    this.besideJobs = besideJobs;
    exams.forEach(this::addFailures);
    var open = new LinkedHashMap<>(leads);
    open.keySet().removeIf(Lead::isCleared);
    open.forEach(this::settleIfSlowAlone);
    findSlowGroups();
    follow(
        open.keySet().stream()
            .filter(lead -> !results.containsKey(lead) && !crossesFault(lead.exam(), lead.pair()))
            .toList());
    for (Examination exam : exams) {
      exam.unexplained().toList().forEach(low -> explain(exam, low));
    }
  }

  private void addFailures(Examination exam) {
    for (Reading failure : exam.unexplained().filter(Reading::failed).toList()) {
      exam.explain(failure, Explanation.FAULT);
      if (slowPairs.add(endsOf(failure.pair()))) {
        boolean areCleared = exam.areCleared(failure.pair());
        if (areCleared && slowPairs.size() <= MAX_VARIED_FAILURES && peers.isLive(failure.pair())) {
          new Variations(exam, failure, Trial.Spacing.FIRST)
              .ofUnreachable(Variations.PATHS_OF_UNREACHABLE)
              .forEach(trials::add);
        }
        addFault(areCleared ? Fault.Scope.PATH : Fault.Scope.PAIR, exam, failure);
      }
    }
  }

  private void settleIfSlowAlone(Lead lead, Reading first) {
    if (!lead.isSlowAlone() || slowPairs.contains(endsOf(lead.pair()))) {
      return;
    }
    List<Trial> due =
        besideJobs ? List.of() : lead.comparisons().stream().filter(peers::canRun).toList();
    trials.addAll(due);
    if (!due.isEmpty()) {
      results.put(lead, Explanation.UNCONFIRMED);
    } else if (besideJobs) {
      results.put(lead, Explanation.DISTURBED);
    } else if (lead.hasOnlyNarrowPaths(first)) {
      results.put(lead, Explanation.SHARED);
      lead.slowestPath().ifPresent(path -> narrowPaths.put(lead.exam(), lead.exam().valueOf(path)));
    } else {
      slowPairs.add(endsOf(lead.pair()));
      addFault(Fault.Scope.PATH, lead.exam(), lead.slowestPath().orElse(lead.lows().getLast()));
    }
  }

  private void addFault(Fault.Scope scope, Examination exam, Reading typical) {
    List<Reading> experiments =
        exam.experimentsOn(typical.pair()).stream()
            .filter(each -> each.isQuiet() && each.sample().isEvidence())
            .toList();
    faults.add(new Fault(scope, typical.pair().client(), null, exam, typical, 1, experiments));
  }

  /** Measures each open lead again: many with a few others at first, and at last a few alone. */
  private void follow(List<Lead> open) {
    var pairs = new HashSet<Set<PortId>>();
    long underWay =
        results.values().stream().filter(each -> each == Explanation.UNCONFIRMED).count();
    long room = faults.size() >= MAX_CONFIRMED ? 0 : CONFIRMED_AT_ONCE - underWay;
    Set<String> railsWithFaults =
        faults.stream().map(fault -> fault.port().rail()).collect(toSet());
    // A rail that has no slow path yet comes first, and then the leads that are nearest to proof.
    Comparator<Lead> order =
        comparing((Lead lead) -> railsWithFaults.contains(lead.pair().client().rail()))
            .thenComparingLong(lead -> -lead.lows().stream().filter(Reading::isAlone).count());
    for (Lead lead : open.stream().sorted(order).toList()) {
      List<Reading> lows = lead.lows();
      boolean needsQuiet =
          lows.size() >= MAX_TRIES_IN_COMPANY || lows.stream().anyMatch(Reading::isAlone);
      boolean hasRoom =
          room > 0
              || (!railsWithFaults.contains(lead.pair().client().rail())
                  && pairs.size() < CONFIRMED_AT_ONCE);
      if (isOnNarrowPath(lead)) {
        results.put(lead, Explanation.SHARED);
      } else if (lead.hasWastedItsTries() || !peers.isLive(lead.pair())) {
        results.put(lead, whyUnsettled(lead));
      } else if (needsQuiet && !hasRoom && faults.size() >= MAX_CONFIRMED) {
        results.put(lead, Explanation.FAULT);
      } else {
        results.put(lead, Explanation.UNCONFIRMED);
        if (!needsQuiet) {
          trials.add(
              lead.trial(
                  Trial.Spacing.ofFlow(
                      lows.size(), lead.exam().criteria().fabric().ports().size())));
        } else if (hasRoom && pairs.add(endsOf(lead.pair()))) {
          room--;
          trials.add(lead.trial(Trial.Spacing.ALONE));
        }
      }
    }
  }

  private static Explanation whyUnsettled(Lead lead) {
    return lead.tries().stream().anyMatch(lead.exam()::isDisturbed)
        ? Explanation.DISTURBED
        : Explanation.UNCONFIRMED;
  }

  private boolean isOnNarrowPath(Lead lead) {
    Double narrow = narrowPaths.get(lead.exam());
    return narrow != null
        && lead.lows().stream()
            .anyMatch(low -> !lead.exam().isClearlyWorse(lead.exam().valueOf(low), narrow));
  }

  private void explain(Examination exam, Reading low) {
    Explanation ofLead =
        results.getOrDefault(
            Lead.of(exam, low),
            results.get(new Lead(exam, low.pair(), low.otherFlowLabel(), false)));
    if (crossesFault(exam, low.pair())) {
      exam.explain(low, Explanation.FAULT);
    } else if (ofLead != null) {
      exam.explain(
          low,
          ofLead == Explanation.UNCONFIRMED && exam.isDisturbed(low)
              ? Explanation.DISTURBED
              : ofLead);
    } else if (exam.isVoid(low)) {
      exam.explain(low, Explanation.VOID);
    }
  }

  private boolean crossesFault(Examination exam, PortPair pair) {
    return slowPairs.contains(endsOf(pair))
        || groupsCrossedBy(exam, pair).stream().anyMatch(slowGroups::contains);
  }

  /**
   * Puts a topology group in the place of the slow paths that leave it, if three in four of its
   * pairs with other groups are slow while two of those groups do well with each other.
   */
  private void findSlowGroups() {
    // If another path of a pair is sound, not all uplinks of its groups are slow.
    Set<List<String>> seen =
        faults.stream()
            .filter(path -> path.experiments().stream().anyMatch(path.examination()::isGood))
            .flatMap(path -> groupsCrossedBy(path.examination(), path.typical().pair()).stream())
            .collect(toCollection(HashSet::new));
    var ofGroups = new ArrayList<Fault>();
    for (Fault path : faults) {
      Examination exam = path.examination();
      for (List<String> group : groupsCrossedBy(exam, path.typical().pair())) {
        if (seen.add(group)) {
          groupFault(group, path).ifPresent(ofGroups::add);
        }
      }
    }
    faults.removeIf(
        path ->
            groupsCrossedBy(path.examination(), path.typical().pair()).stream()
                .anyMatch(slowGroups::contains));
    faults.addAll(ofGroups);
  }

  private Optional<Fault> groupFault(List<String> group, Fault path) {
    Examination exam = path.examination();
    Fabric fabric = exam.criteria().fabric();
    var slowPorts = new HashSet<PortId>();
    var slowPeerGroups = new HashSet<List<String>>();
    var goodGroups = new HashSet<List<String>>();
    int slow = 0;
    int good = 0;
    for (PairResult row : exam.series().rows()) {
      List<List<String>> crossed = groupsCrossedBy(exam, row.pair());
      if (crossed.isEmpty() || !row.sample().isEvidence()) {
        continue;
      }
      if (isFasterThanPath(exam.readingOf(row.sample()), path)) {
        goodGroups.addAll(crossed);
        good += crossed.contains(group) ? 1 : 0;
      } else if (crossed.contains(group) && row.isPlanned()) {
        slow++;
        slowPorts.add(crossed.getFirst().equals(group) ? row.pair().client() : row.pair().server());
      }
    }
    faults.stream()
        .map(each -> groupsCrossedBy(exam, each.typical().pair()))
        .filter(
            crossed -> crossed.stream().anyMatch(each -> each.getFirst().equals(group.getFirst())))
        .forEach(
            crossed ->
                crossed.forEach(
                    each -> slowPeerGroups.add(List.of(each.getFirst(), group.getLast()))));
    slowPeerGroups.remove(group);
    slowPeerGroups.retainAll(goodGroups);
    if (slow < MIN_SLOW_PAIRS_PER_GOOD * good
        || slowPorts.size() < 2
        || slowPeerGroups.size() < 2) {
      return Optional.empty();
    }
    slowGroups.add(group);
    PortPair pair = path.typical().pair();
    PortId port =
        fabric.groupOf(pair.client()).equals(group.getFirst()) ? pair.client() : pair.server();
    return Optional.of(
        new Fault(Fault.Scope.GROUP, port, null, exam, path.typical(), slow, path.experiments()));
  }

  /** A flow that is low beside others may still be faster than a slow path, if it has only one. */
  private static boolean isFasterThanPath(Reading reading, Fault path) {
    Examination exam = path.examination();
    return !exam.isLow(reading)
        || (!reading.failed()
            && exam.flowLabelOf(reading.pair()) == null
            && exam.isClearlyWorse(exam.valueOf(path.typical()), exam.valueOf(reading)));
  }

  /** The group and the rail of each end, the client's first. Empty within one group. */
  private static List<List<String>> groupsCrossedBy(Examination exam, PortPair pair) {
    Fabric fabric = exam.criteria().fabric();
    return fabric.groupOf(pair.client()).equals(fabric.groupOf(pair.server()))
        ? List.of()
        : Stream.of(pair.client(), pair.server())
            .map(port -> List.of(fabric.groupOf(port), port.rail()))
            .toList();
  }

  private static Set<PortId> endsOf(PortPair pair) {
    return Set.copyOf(List.of(pair.client(), pair.server()));
  }
}
