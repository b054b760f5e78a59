package io.rdmabench.analysis.cabling;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs every check of a fabric's links and cabling. */
public final class CablingChecks {
  private CablingChecks() {}

  /**
   * The whole fabric shows what is usual, but only the cables that matter get findings. A switch's
   * missing uplinks matter if one of its cables does, and a host's missing ports if all of its do.
   *
   * @param matters gets each cable as {@link Topology#upwards} gives it
   * @param counted the time in which the counters rose. Without it, their rises are not judged.
   */
  public static List<Finding> of(
      Topology topology, Predicate<Cable> matters, @Nullable Duration counted) {
    var cabling = new Cabling(topology, matters);
    return CableIssue.grouped(Stream.concat(ofLinks(cabling, counted), ofLayout(cabling, cabling)));
  }

  /** Where the plan says how the cables should run, nothing is guessed from their neighbours. */
  public static List<Finding> against(
      List<PlannedCable> plan, Topology topology, @Nullable Duration counted) {
    var cabling = new Cabling(topology, _ -> true);
    var comparison = new PlanComparison(cabling, plan);
    return CableIssue.grouped(
        Stream.of(
                comparison.issues().stream(),
                ofLinks(cabling, counted),
                ofLayout(
                    new Cabling(topology, cable -> !comparison.explains(cable)),
                    new Cabling(topology, cable -> !comparison.namesDeviceOf(cable))))
            .flatMap(issues -> issues));
  }

  private static Stream<CableIssue> ofLinks(Cabling cabling, @Nullable Duration counted) {
    return Stream.of(
            RateChecks.of(cabling), StateChecks.of(cabling), ErrorChecks.of(cabling, counted))
        .flatMap(List::stream);
  }

  private static Stream<CableIssue> ofLayout(Cabling cabling, Cabling rails) {
    var hosts = new CabledHosts(cabling);
    return Stream.of(
            UplinkChecks.of(cabling),
            RailChecks.of(rails, hosts),
            MissingPortChecks.of(cabling, hosts))
        .flatMap(List::stream);
  }
}
