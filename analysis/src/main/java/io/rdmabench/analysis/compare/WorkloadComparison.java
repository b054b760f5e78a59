package io.rdmabench.analysis.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.compare.Readings.Best;
import io.rdmabench.analysis.compare.Readings.Face;
import io.rdmabench.model.comparison.Change;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.workload.Endpoint;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One workload in both runs. Ports are compared, and not only pairs, since peers may differ. */
final class WorkloadComparison {
  private final Readings before;
  private final Readings after;
  private final ComparedFigures later;
  private final Map<Face, Best> facesAfter;
  private final Map<Face, Change> changes = new LinkedHashMap<>();

  WorkloadComparison(Readings before, Readings after, ComparedFigures later) {
    this.before = before;
    this.after = after;
    this.later = later;
    facesAfter = after.faces();
    before
        .faces()
        .forEach(
            (face, was) -> {
              Best is = facesAfter.get(face);
              if (is != null) {
                changes.put(face, change(was.figure(), is.figure()));
              }
            });
  }

  /** The numbers of the ports that both runs measured in the same role. */
  Set<Integer> comparedPorts() {
    return changes.keySet().stream().map(Face::port).collect(toSet());
  }

  Optional<Trend> trend() {
    return changes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Trend(
                after.test,
                after.label(),
                comparedPorts().size(),
                Change.median(changes.values())));
  }

  /**
   * A port is named alone when it is slower with each of several peers. Where it had one peer, or
   * where just one of its links is slower, the pair is named.
   */
  void findSlowdowns(Tolerance tolerance, Slowdowns found) {
    var named = new HashSet<Face>();
    var pairs = new LinkedHashMap<Integer, Change>();
    changes.forEach(
        (face, change) -> {
          Best best = requireNonNull(facesAfter.get(face));
          if (!tolerance.isExceededBy(change)) {
            return;
          }
          if (best.hadOnePeer() && best.peer() != face.port()) {
            pairs.putIfAbsent(face.linkTo(best.peer()), change);
          } else {
            named.add(face);
            found.add(slowdown(face.port(), null, change));
          }
        });
    after
        .links()
        .filter(
            link ->
                !named.contains(new Face(PortNumbers.client(link), true))
                    && !named.contains(new Face(PortNumbers.server(link), false)))
        .forEach(
            link ->
                before
                    .figureOf(link)
                    .map(was -> change(was, after.figureOf(link).orElseThrow()))
                    .or(() -> Optional.ofNullable(pairs.get(link)))
                    .filter(tolerance::isExceededBy)
                    .ifPresent(
                        change ->
                            found.add(
                                slowdown(
                                    PortNumbers.client(link),
                                    later.port(PortNumbers.server(link)).node(),
                                    change))));
  }

  private Slowdown slowdown(int port, @Nullable String peer, Change change) {
    Endpoint end = later.port(port);
    return new Slowdown(
        end.node(),
        end.rail(),
        end.isOpaque() ? null : end.device(),
        end.isOpaque() ? null : end.port(),
        peer,
        after.test,
        after.label(),
        change.rounded(),
        List.of(after.test));
  }

  private Change change(double was, double is) {
    return new Change(after.like.metric(), was, is);
  }
}
