package io.rdmabench.analysis.experiment;

import io.rdmabench.analysis.rounds.RoundPacker;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** An experiment that is due, before it has a place in a round. */
record Trial(int workload, List<PortPair> pairs, Experiment experiment, Spacing spacing) {

  /** One flow for this many ports keeps most of them from meeting on a link. */
  static final int PORTS_PER_FLOW = 8;

  /**
   * Over how many rounds the trials of a pass are spread. A good reading proves as much in company
   * as alone, so a trial gets more quiet only after it has come out low. A few are always alone.
   */
  record Spacing(int rounds, int minPairsAtOnce) {
    static final Spacing FIRST = new Spacing(12, 1);
    static final Spacing SECOND = new Spacing(24, 1);
    static final Spacing LATER = new Spacing(48, 1);
    static final Spacing ALONE = new Spacing(Integer.MAX_VALUE, 1);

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
    for (Spacing spacing : trials.stream().map(Trial::spacing).distinct().toList()) {
      var own =
          new ArrayList<>(trials.stream().filter(each -> each.spacing.equals(spacing)).toList());
      // Neighbours in the list tend to share a leaf.
      Collections.shuffle(own, new Random(seed));
      int pairs = own.stream().mapToInt(each -> each.pairs.size()).sum();
      int atOnce =
          Math.min(
              maxPairsAtOnce,
              Math.max(spacing.minPairsAtOnce, Math.ceilDiv(pairs, spacing.rounds)));
      RoundPacker.firstFit(own, Trial::nodes, each -> each.pairs.size(), atOnce)
          .forEach(round -> rounds.add(together(round)));
    }
    return rounds;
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

  List<String> nodes() {
    return pairs.stream().flatMap(pair -> pair.nodes().stream()).distinct().toList();
  }
}
