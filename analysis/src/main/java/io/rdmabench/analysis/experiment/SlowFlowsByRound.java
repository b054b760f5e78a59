package io.rdmabench.analysis.experiment;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.results.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Counts the flows of each round that were held back. Flows that share a link all lose by it. */
final class SlowFlowsByRound {
  private final Map<Examination, Map<Integer, Integer>> heldBackByRound = new HashMap<>();

  /** It leaves out the flows that a faulty port explains. */
  SlowFlowsByRound(List<Examination> exams, Predicate<End> isAtFault) {
    for (Examination exam : exams) {
      Stream<Reading> planned =
          Stream.concat(exam.lows().stream(), exam.uneven().stream())
              .filter(each -> each.experiment() == null);
      Stream<Reading> retests =
          exam.experiments().stream()
              .filter(
                  each ->
                      each.sample().isEvidence()
                          && (exam.isLow(each) || each.remarks().slowest() != null));
      heldBackByRound.put(
          exam,
          Stream.concat(planned, retests)
              .filter(
                  each -> !each.failed() && exam.endsOf(each.pair()).stream().noneMatch(isAtFault))
              .collect(toMap(Reading::round, _ -> 1, Integer::sum)));
    }
  }

  /** Whether another flow of this low reading's round was held back too. */
  boolean includesOthers(Examination exam, Reading low) {
    return requireNonNull(heldBackByRound.get(exam)).getOrDefault(low.round(), 0) > 1;
  }
}
