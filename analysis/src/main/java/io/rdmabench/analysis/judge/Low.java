package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.findings.Words;
import io.rdmabench.crds.run.Link;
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
record Low(
    Comparison comparison, Reading reading, double usual, @Nullable Double due, boolean retested) {
  Link link() {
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

  List<Part.Face> faces() {
    return comparison.facesOf(link());
  }

  String describe() {
    Bars bars = comparison.bars();
    String what = bars.workload().label() + " on " + bars.label(link());
    if (reading.problem() != null) {
      return what
          + " failed. "
          + reading.problem().message()
          + Problems.addressing(reading.problem(), bars.fabric());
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
                            .formatted(Words.percent(Bars.MIN_SHARE_OF_CEILING))
                        : " is expected"));
  }
}
