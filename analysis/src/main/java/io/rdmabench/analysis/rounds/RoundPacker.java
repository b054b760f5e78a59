package io.rdmabench.analysis.rounds;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Packs measurements into rounds. */
public final class RoundPacker {
  private RoundPacker() {}

  /**
   * Puts each item in the first round where none of its resources is in use and there is still room
   * for its pairs.
   */
  public static <T> List<List<T>> firstFit(
      List<T> items,
      Function<T, Collection<?>> resources,
      ToIntFunction<T> pairs,
      int pairsAtOnce) {
    var rounds = new ArrayList<List<T>>();
    var loads = new ArrayList<Integer>();
    Map<Object, BitSet> busyIn = new HashMap<>();
    var full = new BitSet();
    for (T item : items) {
      var closed = (BitSet) full.clone();
      List<BitSet> used =
          resources.apply(item).stream()
              .map(one -> busyIn.computeIfAbsent(one, _ -> new BitSet()))
              .toList();
      used.forEach(closed::or);
      int round = closed.nextClearBit(0);
      while (round < rounds.size() && loads.get(round) > pairsAtOnce - pairs.applyAsInt(item)) {
        round = closed.nextClearBit(round + 1);
      }
      if (round == rounds.size()) {
        rounds.add(new ArrayList<>());
        loads.add(0);
      }
      rounds.get(round).add(item);
      loads.set(round, loads.get(round) + pairs.applyAsInt(item));
      full.set(round, loads.get(round) >= pairsAtOnce);
      for (BitSet busy : used) {
        busy.set(round);
      }
    }
    return rounds;
  }
}
