package io.rdmabench.analysis.storage;

import static java.util.function.Predicate.not;

import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.rounds.StorageRoundPlan;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.storage.StorageOutcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Says which of a schedule's retests are called for. It reads the results only when asked. */
public final class StorageRetests {
  private final double tolerance;
  private final List<Host> hosts;
  private final Set<String> busyNodes;
  private final Supplier<Stream<StorageOutcome>> stored;
  private final Map<String, ClientComparison> byTest = new HashMap<>();

  public StorageRetests(
      double tolerance,
      List<Host> hosts,
      Set<String> busyNodes,
      Supplier<Stream<StorageOutcome>> stored) {
    this.tolerance = tolerance;
    this.hosts = hosts;
    this.busyNodes = busyNodes;
    this.stored = stored;
  }

  public boolean isNeeded(StorageRoundPlan.ClientRetest retest) {
    return byTest
        .computeIfAbsent(retest.test().name(), _ -> read(retest.test()))
        .retests(retest.client(), retest.asReference());
  }

  private ClientComparison read(StoragePlan test) {
    try (Stream<StorageOutcome> all = stored.get()) {
      List<StorageOutcome> outcomes =
          all.filter(outcome -> outcome.test().equals(test.name()))
              .filter(not(outcome -> busyNodes.contains(outcome.node())))
              .toList();
      return new ClientComparison(
          test, tolerance, StorageMeasurements.of(outcomes, hosts), outcomes);
    }
  }
}
