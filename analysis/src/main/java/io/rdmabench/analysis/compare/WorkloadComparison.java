package io.rdmabench.analysis.compare;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.results.BestByPort.PortRole;
import io.rdmabench.model.comparison.Change;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One workload in both runs. Ports are compared, and not only pairs, since peers may differ. */
record WorkloadComparison(
    WorkloadValues before, WorkloadValues after, ComparedRun later, Tolerance tolerance) {

  /** The ports that both runs measured in the same role. */
  Set<PortId> comparedPorts() {
    return after.best().roles().stream()
        .filter(role -> changeOf(role).isPresent())
        .map(PortRole::port)
        .collect(toSet());
  }

  Optional<Trend> trend() {
    List<Change> changes =
        after.best().roles().stream().flatMap(role -> changeOf(role).stream()).toList();
    WorkloadId id = after.id();
    return changes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Trend(id.test(), id.label(), comparedPorts().size(), Change.median(changes)));
  }

  /** A port is named alone if it is slower with each of several peers, and otherwise the pair. */
  void findSlowdowns(Consumer<Slowdown> found) {
    for (PortRole role : after.best().roles()) {
      slowdownOf(role)
          .map(change -> slowdown(requireNonNull(later.ports.get(role.port())), null, change))
          .ifPresent(found);
    }
    for (PairResult row : later.rowsOf(after)) {
      if (mayBeSlower(row) && !hasSlowerEnd(row)) {
        slowdownOf(row)
            .ifPresent(change -> found.accept(slowdown(row.client(), row.server().node(), change)));
      }
    }
  }

  /** Regrades the later run's rows that got slower. */
  void gradeSlowerRows(UnaryOperator<PairResult> rule) {
    ResultSeries series = later.results.series(after.id()).orElseThrow();
    series.grade(row -> isSlower(row) ? rule.apply(row) : row);
  }

  private boolean isSlower(PairResult row) {
    return later.belongsTo(row, after.key())
        && mayBeSlower(row)
        && (hasSlowerEnd(row) || slowdownOf(row).isPresent());
  }

  private boolean hasSlowerEnd(PairResult row) {
    return PortRole.endsOf(row.pair()).stream().anyMatch(role -> slowdownOf(role).isPresent());
  }

  private Optional<Change> slowdownOf(PortRole role) {
    return changeOf(role).filter(change -> tolerance.isExceededBy(change) && !hasOnePeer(role));
  }

  /** A pair that the earlier run lacks is compared by an end that has no other peer. */
  private Optional<Change> slowdownOf(PairResult row) {
    Optional<Double> was = before.valueOf(row.pair());
    if (was.isPresent()) {
      return Optional.of(new Change(row.metric(), was.get(), row.value()))
          .filter(tolerance::isExceededBy);
    }
    return PortRole.endsOf(row.pair()).stream()
        .filter(this::hasOnePeer)
        .flatMap(role -> changeOf(role).stream())
        .min(comparingDouble(Change::speedRatio))
        .filter(tolerance::isExceededBy);
  }

  /** A quick test against the earlier best of both ends, which rules out nearly all pairs. */
  private boolean mayBeSlower(PairResult row) {
    return PortRole.endsOf(row.pair()).stream()
        .flatMap(role -> before.best().get(role).stream())
        .anyMatch(
            was -> tolerance.isExceededBy(new Change(row.metric(), was.value(), row.value())));
  }

  private boolean hasOnePeer(PortRole role) {
    return after.best().get(role).orElseThrow().hasOnePeer();
  }

  private Optional<Change> changeOf(PortRole role) {
    double is = after.best().get(role).orElseThrow().value();
    return before.best().get(role).map(was -> new Change(after.best().metric(), was.value(), is));
  }

  private Slowdown slowdown(Endpoint end, @Nullable String peer, Change change) {
    String rail = after.isStorage() ? null : end.rail();
    String device = end.hasDevice() ? end.device() : null;
    Integer port = end.hasDevice() ? end.port() : null;
    WorkloadId id = after.id();
    List<String> tests = List.of(id.test());
    return new Slowdown(
        end.node(), rail, device, port, peer, id.test(), id.label(), change.rounded(), tests);
  }
}
