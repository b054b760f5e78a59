package io.rdmabench.analysis.judge;

import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Examination.Explanation;
import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.PortPair;
import java.util.List;
import java.util.Map;

/** Gives each row of the table the grade that follows from what explains its readings. */
record RowGrader(Investigation found) {

  void gradeAll() {
    for (Examination exam : found.examinations().reversed()) {
      boolean isSlowFabric =
          found.faults().stream()
              .anyMatch(
                  fault ->
                      fault.scope() == Fault.Scope.FABRIC
                          && fault.examination().criteria().equals(exam.criteria()));
      Map<PortPair, List<Reading>> lows = exam.lows().stream().collect(groupingBy(Reading::pair));
      exam.series()
          .grade(
              row -> {
                if (!row.sample().isEvidence()) {
                  return row;
                } else if (exam.criteria().resize() == null) {
                  return grade(exam, row, lows.getOrDefault(row.pair(), List.of()), isSlowFabric);
                }
                boolean fails = isSlowFabric || found.crossesSlowPort(exam, row.pair());
                return fails && !row.grade().fails() ? row.with(Grade.BelowThreshold) : row;
              });
    }
  }

  private PairResult grade(
      Examination exam, PairResult ungraded, List<Reading> lows, boolean isSlowFabric) {
    Sample sample =
        lows.stream()
            .filter(low -> found.outweighsGoodReadings(exam, low))
            .map(Reading::sample)
            .filter(ungraded.samples()::contains)
            .findFirst()
            .orElse(ungraded.sample());
    Reading shown = exam.readingOf(sample);
    PairResult row =
        ungraded.showing(sample).with(ungraded.grade(), exam.references().groupOf(shown));
    if (shown.failed()) {
      return row;
    } else if (exam.isLow(shown) || exam.isVoid(shown)) {
      // A repeat of a whole round has no explanation of its own, and takes that of the first
      // reading.
      Reading low =
          lows.stream()
              .filter(each -> each.round() == shown.round())
              .findFirst()
              .orElse(lows.isEmpty() ? shown : lows.getFirst());
      return row.with(gradeOfLow(exam, shown, exam.explanationOf(low)));
    }
    PeerGroup group = row.group();
    boolean missesThreshold =
        group != null
            && group.threshold() != null
            && row.metric().score(row.value(), group.threshold()) < 1;
    if ((isSlowFabric && missesThreshold)
        || (exam.fallsShort(shown) && found.crossesSlowPort(exam, row.pair()))) {
      return row.with(exam.isDisturbed(shown) ? Grade.Disturbed : Grade.BelowThreshold);
    }
    boolean wasLow = lows.stream().anyMatch(low -> low.experiment() == null);
    return row.with(wasLow ? Grade.Recovered : row.gradeWithin(exam.criteria().tolerance()));
  }

  private static Grade gradeOfLow(Examination exam, Reading low, Explanation explanation) {
    return switch (explanation) {
      case FAULT ->
          Quotes.hasUnknownCeiling(exam, low)
              ? Grade.Unconfirmed
              : Quotes.missedThreshold(exam, low).isPresent() ? Grade.BelowThreshold : Grade.Slow;
      case INTERMITTENT -> Grade.Slow;
      case SHARED -> Grade.Shared;
      case SETTINGS, ONCE, VOID -> Grade.Tolerated;
      case DISTURBED -> Grade.Disturbed;
      case UNCONFIRMED -> Grade.Unconfirmed;
    };
  }
}
