package io.rdmabench.analysis.cabling;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Runs every check of a fabric's links and cabling that needs no plan. */
public final class CablingChecks {
  private CablingChecks() {}

  /**
   * The whole fabric shows what is usual, but only the cables that matter get findings.
   *
   * @param matters gets each cable as {@link Topology#upwards} gives it
   */
  public static List<Finding> of(Topology topology, Predicate<Cable> matters) {
    var cabling = new Cabling(topology, matters);
    var issues = new ArrayList<CableIssue>();
    issues.addAll(UplinkChecks.of(cabling));
    return CableIssue.grouped(issues);
  }
}
