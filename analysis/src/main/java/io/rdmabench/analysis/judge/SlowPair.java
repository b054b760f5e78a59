package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.SetupProblems;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.workload.PortPair;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A link on which a workload fell short every time that it was measured.
 *
 * @param reading the best of those times, or the one that failed outright
 * @param usual the median of its like
 * @param due the absolute mark, if that is what it missed
 * @param retested whether a retest is among those times
 */
record SlowPair(
    WorkloadGrader comparison,
    Reading reading,
    double usual,
    @Nullable Double due,
    boolean retested) {
  PortPair link() {
    return reading.link();
  }

  /** One low figure is only a suspect. A link that failed outright needs no second try. */
  boolean isCertain() {
    return retested || reading.problem() != null;
  }

  /** 1 for as good as its like, and lower the worse. */
  double share() {
    return reading.problem() != null ? 0 : comparison.share(reading.figure(), usual);
  }

  List<Component.DirectedComponent> faces() {
    return comparison.facesOf(link());
  }

  String describe() {
    WorkloadCriteria bars = comparison.bars();
    String what = bars.workload().label() + " on " + bars.label(link());
    if (reading.problem() != null) {
      return what
          + " failed. "
          + reading.problem().message()
          + SetupProblems.addressing(reading.problem(), bars.fabric());
    }
    return "%s gave %s, where %s."
        .formatted(
            what,
            bars.format(reading.figure()),
            due == null
                ? "its like give " + bars.format(usual)
                : bars.format(due)
                    + (bars.limits().isEmpty()
                        ? " is due, %s of the ceiling"
                            .formatted(Words.percent(WorkloadCriteria.MIN_SHARE_OF_CEILING))
                        : " is expected"));
  }
}
