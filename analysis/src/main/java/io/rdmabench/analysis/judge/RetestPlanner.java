package io.rdmabench.analysis.judge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.judge.WorkloadGrader.Tally;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what to measure again: a suspect port against peers that did well, and any other low link
 * once more.
 */
final class RetestPlanner {
  private final OutcomeReader intake;
  private final FaultLocalizer blame;
  private final Set<String> dropped;
  private final Map<Key, SortedSet<Integer>> wanted = new LinkedHashMap<>();

  /** The sound ports of each rail. Whoever is chosen goes to the back, which spreads the work. */
  private final Map<String, Deque<PortId>> soundPorts;

  /**
   * Each workload of an incast has a bout of its own, since only the start of a round brings its
   * flows together.
   */
  private record Key(List<PortPair> links, @Nullable Integer incastWorkload) {}

  private RetestPlanner(
      OutcomeReader intake,
      List<WorkloadGrader> comparisons,
      FaultLocalizer blame,
      Set<String> dropped) {
    this.intake = intake;
    this.blame = blame;
    this.dropped = dropped;
    Set<Component> doubted =
        comparisons.stream()
            .flatMap(comparison -> comparison.tallies().entrySet().stream())
            .filter(tally -> isSuspect(tally.getValue()))
            .map(tally -> tally.getKey().part())
            .collect(toSet());
    soundPorts =
        intake.measuredPorts().stream()
            .filter(port -> !doubted.contains(Component.of(port)) && !dropped.contains(port.node()))
            .collect(groupingBy(PortId::rail, toCollection(ArrayDeque::new)));
  }

  static List<FlowGroup> choose(
      OutcomeReader intake,
      List<WorkloadGrader> comparisons,
      FaultLocalizer blame,
      Set<String> dropped) {
    var retests = new RetestPlanner(intake, comparisons, blame, dropped);
    var underTest = new FaultSet();
    for (WorkloadGrader comparison : comparisons) {
      // At first one workload stands for all: if it convicts the port, the others need no retest.
      retests.choose(comparison, intake.hasRetests() ? new FaultSet() : underTest);
    }
    return retests.wanted.entrySet().stream()
        .map(bout -> new FlowGroup(bout.getKey().links(), List.copyOf(bout.getValue())))
        .toList();
  }

  private static boolean isSuspect(Tally tally) {
    return tally.lows.size() > tally.goodLinks;
  }

  private void choose(WorkloadGrader comparison, FaultSet underTest) {
    comparison
        .tallies()
        .forEach(
            (face, tally) -> {
              if (face.part().kind() == Component.Kind.PORT
                  && isSuspect(tally)
                  && tally.retestedLinks < FaultLocalizer.WITNESSES
                  && !underTest.covers(face)) {
                List<PortPair> links =
                    againstGoodPeers(
                        face.part(), tally.lows.stream().filter(this::isOpen).toList(), comparison);
                if (links.size() == FaultLocalizer.WITNESSES) {
                  links.forEach(link -> want(List.of(link), comparison));
                  underTest.add(face);
                }
              }
            });
    comparison.lows().stream()
        .filter(low -> !low.isCertain() && isOpen(low) && !underTest.covers(low))
        .forEach(low -> want(intake.linksBehind(comparison.position(), low.link()), comparison));
  }

  private boolean isOpen(SlowPair low) {
    return !blame.blamed().covers(low);
  }

  /**
   * New peers if there are any, since they also tell a port from its paths; else those of its own
   * that are fast with others.
   */
  private List<PortPair> againstGoodPeers(
      Component suspect, List<SlowPair> lows, WorkloadGrader comparison) {
    if (lows.isEmpty()
        || dropped.contains(suspect.name())
        || intake.isIncast(comparison.position())
        || lows.getFirst().link().client().equals(lows.getFirst().link().server())) {
      return List.of();
    }
    PortPair model = lows.getFirst().link();
    boolean asClient = model.client().equals(suspect.port());
    Set<PortPair> known = lows.stream().map(SlowPair::link).collect(toSet());
    Deque<PortId> peers =
        soundPorts.getOrDefault(
            (asClient ? model.server() : model.client()).rail(), new ArrayDeque<>());
    var links = new ArrayList<PortPair>();
    for (int left = peers.size(); left > 0 && links.size() < FaultLocalizer.WITNESSES; left--) {
      PortId peer = peers.removeFirst();
      peers.addLast(peer);
      PortPair link =
          asClient ? new PortPair(suspect.port(), peer) : new PortPair(peer, suspect.port());
      if (!peer.node().equals(suspect.name())
          && !known.contains(link)
          && comparison.likeOf(link).equals(comparison.likeOf(model))) {
        links.add(link);
      }
    }
    Stream<PortPair> own =
        lows.stream()
            .filter(
                low ->
                    FaultLocalizer.isFastWithOthers(
                        FaultLocalizer.across(low, suspect), comparison))
            .map(SlowPair::link)
            .filter(link -> !link.touches(dropped));
    return Stream.concat(links.stream(), own).limit(FaultLocalizer.WITNESSES).toList();
  }

  private void want(List<PortPair> links, WorkloadGrader comparison) {
    if (links.stream().noneMatch(link -> link.touches(dropped))) {
      int workload = comparison.position();
      wanted
          .computeIfAbsent(
              new Key(links, intake.isIncast(workload) ? workload : null), _ -> new TreeSet<>())
          .add(workload);
    }
  }
}
