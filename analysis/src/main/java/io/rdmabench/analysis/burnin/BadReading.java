package io.rdmabench.analysis.burnin;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.timeline.PairHistory;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import java.util.Comparator;

/**
 * A pair that failed, or was slow, in one round of a burn-in.
 *
 * @param value 0 if it failed, as are level and score
 * @param level what the pair gives when it does well
 * @param score its value relative to that level, which is below 1 if it is worse
 * @param mayBlame false if it may only have shared a link, and reached its level while another flow
 *     was slow
 */
record BadReading(
    PairHistory history, int round, double value, double level, double score, boolean mayBlame) {
  static final Comparator<BadReading> EARLIEST_FIRST =
      Comparator.comparingInt(BadReading::round)
          .thenComparing(BadReading::label, Words.NATURAL_ORDER);
  static final Comparator<BadReading> WORST_FIRST =
      Comparator.comparingDouble(BadReading::score).thenComparing(EARLIEST_FIRST);

  static BadReading failed(PairHistory history, int round) {
    return new BadReading(history, round, 0, 0, 0, true);
  }

  PortPair pair() {
    return history.pair();
  }

  Endpoint end(boolean isClient) {
    return isClient ? history.client() : history.server();
  }

  String label() {
    return history.client().equals(history.server())
        ? history.client().label()
        : history.client().label() + " → " + history.server().label();
  }
}
