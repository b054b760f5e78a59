package io.rdmabench.analysis.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.comparison.Change;
import io.rdmabench.model.comparison.ComparedMetric;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.comparison.Uncompared.GapKind;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.host.StorageTransport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The storage tests of both runs. A claim's name may be new in each run, so a test's name stands
 * for its target.
 */
final class StorageComparison {
  private final ComparedRun earlier;
  private final ComparedRun later;
  private final Map<Key, StorageMeasurement> before;
  private final Map<Key, StorageMeasurement> after;

  private record Key(
      String test, String node, TargetSpec.Kind target, FioProfile profile, int clientsAtOnce) {}

  private record Match(StorageMeasurement was, StorageMeasurement is) {
    Change change() {
      return new Change(
              ComparedMetric.BandwidthGbps,
              was.figures().bandwidthGbps(),
              is.figures().bandwidthGbps())
          .rounded();
    }
  }

  StorageComparison(ComparedRun earlier, ComparedRun later) {
    this.earlier = earlier;
    this.later = later;
    before = index(earlier);
    after = index(later);
  }

  Stream<Trend> trends() {
    return matches()
        .collect(groupingBy(match -> label(match.is()), LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            alike ->
                new Trend(
                    alike.getFirst().is().test(),
                    label(alike.getFirst().is()),
                    alike.size(),
                    Change.median(alike.stream().map(Match::change).toList())));
  }

  void findSlowdowns(Tolerance tolerance, Slowdowns found) {
    matches()
        .filter(match -> tolerance.isExceededBy(match.change()))
        .forEach(
            match ->
                found.add(
                    new Slowdown(
                        match.is().node(),
                        null,
                        null,
                        null,
                        null,
                        match.is().test(),
                        label(match.is()),
                        match.change(),
                        List.of(match.is().test()))));
  }

  /** A mount that has fallen back to TCP is the first thing to know. */
  Stream<HostChange> transportChanges() {
    return matches()
        .filter(match -> transport(match.was()) != transport(match.is()))
        .map(
            match ->
                new HostChange(
                    match.is().node(),
                    null,
                    "transport of " + match.is().test(),
                    transport(match.was()).name(),
                    transport(match.is()).name()))
        .distinct();
  }

  Stream<Uncompared> gaps() {
    Set<String> nodes = later.hosts().stream().map(Host::node).collect(toSet());
    Set<String> sharedWorkloads = matches().map(match -> label(match.is())).collect(toSet());
    List<StoragePlan> planned = later.plan().map(Plan::storageTests).orElse(List.of());
    Set<List<String>> measured =
        later.storage().stream().map(is -> List.of(label(is), is.node())).collect(toSet());
    Predicate<StorageMeasurement> isOwed =
        was ->
            planned.stream()
                .anyMatch(
                    test ->
                        test.name().equals(was.test())
                            && test.mayRunOn(was.node())
                            && test.work().profiles().contains(was.profile()));
    return Stream.concat(
        onlyIn(later, after, before, _ -> GapKind.OnlyLater),
        onlyIn(
            earlier,
            before,
            after,
            was ->
                nodes.contains(was.node())
                        && !measured.contains(List.of(label(was), was.node()))
                        && (sharedWorkloads.contains(label(was)) || isOwed.test(was))
                    ? GapKind.Lost
                    : GapKind.OnlyEarlier));
  }

  private Stream<Match> matches() {
    return after.entrySet().stream()
        .flatMap(
            is ->
                Stream.ofNullable(before.get(is.getKey()))
                    .map(was -> new Match(was, is.getValue())));
  }

  /** Each node has its own losses, so that they cast no doubt on the others. */
  private static Stream<Uncompared> onlyIn(
      ComparedRun run,
      Map<Key, StorageMeasurement> own,
      Map<Key, StorageMeasurement> other,
      Function<StorageMeasurement, GapKind> kind) {
    return own.entrySet().stream()
        .filter(entry -> !other.containsKey(entry.getKey()))
        .map(Map.Entry::getValue)
        .collect(
            groupingBy(
                measured ->
                    List.of(
                        measured.test(),
                        kind.apply(measured),
                        kind.apply(measured) == GapKind.Lost ? measured.node() : ""),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .map(
            alike ->
                new Uncompared(
                    kind.apply(alike.getFirst()),
                    alike.getFirst().test(),
                    kind.apply(alike.getFirst()) == GapKind.Lost ? alike.getFirst().node() : null,
                    "Only %s has %s on %s with the same target, profile and count of clients."
                        .formatted(
                            run.name(),
                            Words.list(
                                alike.stream().map(StorageComparison::label).distinct().toList(),
                                2),
                            Words.list(
                                alike.stream()
                                    .map(StorageMeasurement::node)
                                    .distinct()
                                    .toList()))));
  }

  private static Map<Key, StorageMeasurement> index(ComparedRun run) {
    return run.storage().stream()
        .collect(
            toMap(
                measured ->
                    new Key(
                        measured.test(),
                        measured.node(),
                        measured.target().kind(),
                        measured.profile(),
                        measured.clientsAtOnce()),
                measured -> measured,
                (first, _) -> first,
                LinkedHashMap::new));
  }

  private static StorageTransport.TransportType transport(StorageMeasurement measured) {
    return measured.proof().kernel().transport();
  }

  private static String label(StorageMeasurement measured) {
    return "%s (%s)".formatted(measured.test(), measured.profile().label());
  }
}
