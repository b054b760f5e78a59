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
  /** Both directions of a cable count as one. */
  public List<SwitchLink> cables() {
    return links.stream().map(SwitchLink::cable).distinct().toList();
  }
}
