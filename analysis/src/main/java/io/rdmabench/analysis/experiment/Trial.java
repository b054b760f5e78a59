package io.rdmabench.analysis.experiment;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import io.rdmabench.analysis.rounds.RoundPacker;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * An experiment that is due, before it has a place in a round.
 *
 * @param lowInRounds the rounds whose other low flows it must not meet again
 */
record Trial(
    int workload,
    List<PortPair> pairs,
    Experiment experiment,
    Spacing spacing,
    List<Integer> lowInRounds) {

  Trial(int workload, List<PortPair> pairs, Experiment experiment, Spacing spacing) {
    this(workload, pairs, experiment, spacing, List.of());
  }

  Trial apartFrom(List<Integer> rounds) {
    return new Trial(workload, pairs, experiment, spacing, rounds);
  }

  /** One flow for this many ports keeps most of them from meeting on a link. */
  static final int PORTS_PER_FLOW = 8;

  /**
   * Over how many rounds the trials of a pass are spread. A good reading proves as much beside
   * others as alone, so a trial gets more quiet only after it has come out low. A few are always
   * alone.
   */
  record Spacing(int rounds, int minPairsAtOnce) {
    static final Spacing FIRST = new Spacing(12, 1);
    static final Spacing SECOND = new Spacing(24, 1);
    static final Spacing LATER = new Spacing(48, 1);
    static final Spacing ALONE = new Spacing(Integer.MAX_VALUE, 1);

    int pairsAtOnce(List<Trial> trials) {
      int pairs = trials.stream().mapToInt(each -> each.pairs.size()).sum();
      return Math.max(minPairsAtOnce, Math.ceilDiv(pairs, rounds));
    }

    static Spacing after(long tries) {
      return tries == 0 ? FIRST : tries == 1 ? SECOND : LATER;
    }

    /**
     * For a reading that is evidence only when alone. Until then a large fabric has room for many:
     * one flow for eight ports, and a quarter as many with each try.
     */
    static Spacing ofFlow(int tries, int ports) {
      return new Spacing(after(tries).rounds, Math.max(1, (ports / PORTS_PER_FLOW) >> (2 * tries)));
    }
  }

  /** Packs trials into rounds in which each node has at most one. */
  static List<List<FlowGroup>> pack(List<Trial> trials, int maxPairsAtOnce, long seed) {
    var rounds = new ArrayList<List<FlowGroup>>();
    Map<Spacing, List<Trial>> bySpacing =
        trials.stream()
            .collect(groupingBy(Trial::spacing, LinkedHashMap::new, toCollection(ArrayList::new)));
    joinIfFewer(bySpacing, Spacing.FIRST, Spacing.SECOND);
    joinIfFewer(bySpacing, Spacing.SECOND, Spacing.LATER);
    for (var entry : bySpacing.entrySet()) {
      List<Trial> own = entry.getValue();
      // Neighbours in the list tend to share a leaf.
      Collections.shuffle(own, new Random(seed));
      int atOnce = Math.min(maxPairsAtOnce, entry.getKey().pairsAtOnce(own));
      RoundPacker.firstFit(own, Trial::resources, each -> each.pairs.size(), atOnce)
          .forEach(round -> rounds.add(together(round)));
    }
    return rounds;
  }

  /** Early tries need no rounds of their own that are quieter than those of the later ones. */
  private static void joinIfFewer(
      Map<Spacing, List<Trial>> bySpacing, Spacing early, Spacing later) {
    List<Trial> few = bySpacing.getOrDefault(early, List.of());
    List<Trial> many = bySpacing.get(later);
    if (many != null && later.pairsAtOnce(many) > early.pairsAtOnce(few)) {
      many.addAll(few);
      bySpacing.remove(early);
    }
  }

  /** One round of all these trials. */
  static List<FlowGroup> together(List<Trial> trials) {
    return trials.stream()
        .map(
            each ->
                new FlowGroup(
                    each.pairs, List.of(each.workload), each.experiment.among(trials.size())))
        .toList();
  }

  /** Flows that were low together on one rail may have collided, and would do so again. */
  private List<Object> resources() {
    var all = new ArrayList<Object>(nodes());
    lowInRounds.forEach(round -> all.add(List.of(round, pairs.getFirst().client().rail())));
    return all;
  }

  List<String> nodes() {
    return pairs.stream().flatMap(pair -> pair.nodes().stream()).distinct().toList();
  }
}
