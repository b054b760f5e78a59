package io.rdmabench.analysis.links;

import io.rdmabench.analysis.experiment.Fault;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.switches.SwitchLink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the search of one slow path has found.
 *
 * @param links the one that is slow, or those that no flow can tell apart
 * @param clue a sentence on what its switches say of it
 * @param across the flows that cross it, each measured alone
 * @param around those that avoid it, and are fast
 */
public record SlowLinks(
    Fault fault,
    List<SwitchLink> links,
    @Nullable String clue,
    List<Reading> across,
    List<Reading> around) {
  /** A path that is much slower than these links has a fault of its own. */
  private static final double MIN_SHARE_OF_RATE = 0.75;

  boolean explains(Fault path, List<SwitchLink> route) {
    return route.containsAll(links) && gbpsOf(path) >= MIN_SHARE_OF_RATE * gbpsOf(fault);
  }

  private static double gbpsOf(Fault fault) {
    return fault.examination().valueOf(fault.typical());
  }

  /** Both directions of a cable count as one. */
  public List<SwitchLink> cables() {
    return links.stream().map(SwitchLink::cable).distinct().toList();
  }
}
