package io.rdmabench.report.findings;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.report.view.ReportView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run showed of each port, by node and rail. */
public final class PortStates {
  private final List<String> nodes;
  private final List<String> rails;
  private final List<String> tests;
  private final Map<PortId, PortState> byPort = new HashMap<>();
  private final Set<PortId> measured = new HashSet<>();

  /** The ports that had no good pair in a test, by that test. */
  private final Map<String, Set<PortId>> lowIn = new HashMap<>();

  /** From the best to the worst. */
  public enum State {
    Good("no fault found"),
    NotMeasured("not measured"),
    InDoubt("in doubt"),
    Faulty("at fault");

    public final String words;

    State(String words) {
      this.words = words;
    }
  }

  /**
   * One port.
   *
   * @param part the position of the faulty part that concerns it, if there is one
   */
  public record PortState(State state, String label, @Nullable Integer part) {}

  public PortStates(ReportView view, List<FaultyPart> parts) {
    Report report = view.report();
    view.table().series().stream()
        .filter(series -> !series.workload().isStorage())
        .forEach(this::add);
    tests =
        report.tests().stream()
            .map(TestSummary::name)
            .filter(test -> !view.table().series(test).isEmpty())
            .toList();
    var allNodes = new TreeSet<>(Words.NATURAL_ORDER);
    var allRails = new TreeSet<>(Words.NATURAL_ORDER);
    byPort.keySet().stream().map(PortId::node).distinct().forEach(allNodes::add);
    byPort.keySet().stream().map(PortId::rail).distinct().forEach(allRails::add);
    report.hosts().stream()
        .filter(host -> !host.ports().isEmpty())
        .map(Host::node)
        .forEach(allNodes::add);
    for (Finding finding : report.findings()) {
      if (finding.node() != null
          && finding.severity() != Finding.Severity.Info
          && finding.device() == null) {
        allNodes.add(finding.node());
      }
    }
    nodes = List.copyOf(allNodes);
    rails = List.copyOf(allRails);
    for (int part = 0; part < parts.size(); part++) {
      Finding worst = parts.get(part).worst();
      // A storage test says nothing against a port.
      if (worst.test() == null || lowIn.containsKey(worst.test())) {
        mark(worst, part);
      }
    }
  }

  public List<String> nodes() {
    return nodes;
  }

  /** Empty if no verbs test ran. */
  public List<String> rails() {
    return rails;
  }

  public PortState of(String node, String rail) {
    return byPort.getOrDefault(
        new PortId(node, rail), new PortState(State.NotMeasured, node, null));
  }

  /** What the verdict rests on, in a sentence or two. Empty if no verbs test ran. */
  public String coverage() {
    if (rails.isEmpty() || tests.isEmpty()) {
      return "";
    }
    Set<String> measuredNodes = measured.stream().map(PortId::node).collect(toSet());
    List<String> leftOut = nodes.stream().filter(not(measuredNodes::contains)).toList();
    return "The run measured %s on %s and %s, in %s.%s"
        .formatted(
            Figures.count(measured.size(), "port"),
            Figures.count(measuredNodes.size(), "node"),
            Figures.count(rails.size(), "rail"),
            Words.list(tests, 4),
            leftOut.isEmpty() ? "" : " It did not measure %s.".formatted(Words.list(leftOut)));
  }

  /** One good pair in a workload speaks for a port, since its peer may be why another is low. */
  private void add(ResultSeries series) {
    var good = new HashSet<PortId>();
    var low = new HashSet<PortId>();
    for (PairResult row : series.rows()) {
      boolean isGood = row.hasValue() && !row.grade().isAbnormal();
      boolean isLow = row.grade().compareTo(Grade.NotMeasured) > 0;
      for (Endpoint end : List.of(row.client(), row.server())) {
        byPort.computeIfAbsent(end.id(), _ -> new PortState(State.NotMeasured, end.label(), null));
        if (isGood || isLow) {
          (isGood ? good : low).add(end.id());
        }
      }
    }
    low.removeAll(good);
    good.stream().filter(measured::add).forEach(port -> set(port, State.Good, null));
    measured.addAll(low);
    low.forEach(port -> set(port, State.InDoubt, null));
    lowIn.computeIfAbsent(series.workload().test(), _ -> new HashSet<>()).addAll(low);
  }

  /** Only a finding about one node puts its ports at fault. Any other leaves its ports in doubt. */
  private void mark(Finding failure, int part) {
    Stream<PortId> ports =
        failure.node() == null
            ? lowIn.getOrDefault(failure.test(), Set.of()).stream()
            : Stream.concat(Stream.of(failure.node()), Stream.ofNullable(failure.peer()))
                .flatMap(node -> rails.stream().map(rail -> new PortId(node, rail)));
    State state = failure.node() != null && failure.peer() == null ? State.Faulty : State.InDoubt;
    ports
        .filter(port -> isAbout(failure, port))
        .filter(
            port -> {
              PortState known = of(port.node(), port.rail());
              return known.part() == null || known.state().compareTo(state) < 0;
            })
        .forEach(port -> set(port, state, part));
  }

  private boolean isAbout(Finding failure, PortId port) {
    if (failure.rail() != null) {
      return failure.rail().equals(port.rail());
    }
    return failure.device() == null
        || of(port.node(), port.rail()).label().equals(Subject.of(failure).label());
  }

  private void set(PortId port, State state, @Nullable Integer part) {
    byPort.put(port, new PortState(state, of(port.node(), port.rail()).label(), part));
  }
}
