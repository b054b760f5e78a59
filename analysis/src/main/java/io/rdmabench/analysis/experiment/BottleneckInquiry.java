package io.rdmabench.analysis.experiment;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.ceiling.HostLimit;
import io.rdmabench.analysis.experiment.Investigation.Bottleneck;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.results.Reading;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds out whether what ports share lies in their hosts or between them, and what it carries. */
final class BottleneckInquiry {
  final List<List<FlowGroup>> rounds = new ArrayList<>();
  final List<Bottleneck> bottlenecks = new ArrayList<>();

  private final Peers peers;

  /** One node's part of a limit. */
  private record NodeLimit(String node, HostLimit limit) {}

  BottleneckInquiry(List<Examination> exams, Map<Examination, List<Reading>> shared, Peers peers) {
    this.peers = peers;
    exams.stream()
        .filter(
            exam ->
                exam.criteria().canFillLink()
                    && exam.criteria().resize() == null
                    && !exam.criteria().test().isCollective())
        .limit(1)
        .forEach(this::addKnownLimits);
    // The other workloads meet the same limits.
    shared.forEach(
        (exam, lows) -> {
          if (rounds.isEmpty() && bottlenecks.stream().allMatch(each -> each.limit() != null)) {
            locate(exam, lows);
          }
        });
  }

  /** The limits that the hosts show, once for all nodes that are built alike. */
  private void addKnownLimits(Examination exam) {
    Fabric fabric = exam.criteria().fabric();
    var portsByLimit = new LinkedHashMap<NodeLimit, List<PortId>>();
    fabric
        .ports()
        .forEach(
            (id, port) -> {
              Ceiling ceiling = exam.criteria().ceilingOf(id);
              if (ceiling != null
                  && exam.isClearlyWorse(ceiling.payloadGbps(), ceiling.onePathGbps())) {
                port.sharedLimits()
                    .forEach(
                        limit ->
                            portsByLimit
                                .computeIfAbsent(
                                    new NodeLimit(id.node(), limit), _ -> new ArrayList<>())
                                .add(id));
              }
            });
    var byBuild = new LinkedHashMap<List<Object>, Bottleneck>();
    portsByLimit.forEach(
        (at, ports) -> {
          double sharesGbps =
              ports.stream()
                  .mapToDouble(
                      port -> requireNonNull(exam.criteria().ceilingOf(port)).payloadGbps())
                  .sum();
          if (ports.size() > 1 && !exam.isClearlyWorse(sharesGbps, at.limit().gbps())) {
            byBuild
                .computeIfAbsent(
                    List.of(at.limit().kind(), ports.size(), at.limit().gbps()),
                    _ -> knownLimit(exam, at.limit(), ports))
                .ports()
                .addAll(ports);
          }
        });
    byBuild.values().stream()
        .filter(each -> each.alone() != null && each.together().size() > 1)
        .forEach(bottlenecks::add);
  }

  private static Bottleneck knownLimit(Examination exam, HostLimit limit, List<PortId> ports) {
    List<Reading> own =
        exam.planned()
            .filter(each -> !each.failed() && ports.contains(each.pair().client()))
            .toList();
    List<Reading> together =
        own.stream().filter(each -> each.round() == own.getFirst().round()).toList();
    return new Bottleneck(
        exam, limit, true, together, bestAlone(exam, together), new LinkedHashSet<>());
  }

  /**
   * Runs the two nodes that lost most by themselves. If they are fast then, the fabric is the
   * limit.
   */
  private void locate(Examination exam, List<Reading> lows) {
    List<Reading> inFabric = lows;
    for (boolean isLoad : List.of(false, true)) {
      List<Reading> own =
          inFabric.stream().filter(low -> isLoad == (low.experiment() != null)).toList();
      Collection<List<Reading>> byNodes =
          own.stream()
              .collect(
                  groupingBy(
                      low -> List.of(low.round(), Set.copyOf(low.pair().nodes())),
                      LinkedHashMap::new,
                      toList()))
              .values();
      List<Reading> worst =
          byNodes.stream()
              .filter(each -> each.size() > 1)
              .max(
                  comparingDouble(
                      each -> each.stream().mapToDouble(low -> 1 - exam.scoreOf(low)).sum()))
              .orElse(List.of());
      Optional<List<Reading>> again =
          worst.isEmpty() ? Optional.empty() : runByThemselves(exam, worst);
      if (again.isPresent() && recurs(exam, worst, again.get())) {
        List<Reading> inHosts =
            byNodes.stream().filter(each -> each.size() > 1).flatMap(List::stream).toList();
        bottlenecks.add(
            new Bottleneck(
                exam, null, true, again.get(), bestAlone(exam, worst), portsOf(exam, inHosts)));
        // A load meets the limits of the hosts too.
        Set<String> nodes =
            inHosts.stream().flatMap(low -> low.pair().nodes().stream()).collect(toSet());
        inFabric = inFabric.stream().filter(low -> !low.pair().touches(nodes)).toList();
      }
    }
    if (!inFabric.isEmpty() && rounds.isEmpty()) {
      List<Reading> worstRound =
          Collections.max(
              inFabric.stream().collect(groupingBy(Reading::round)).values(),
              comparingDouble(
                  each -> each.stream().mapToDouble(low -> 1 - exam.scoreOf(low)).sum()));
      bottlenecks.add(
          new Bottleneck(
              exam,
              null,
              false,
              SharingInquiry.readingsOf(exam, worstRound.getFirst()),
              bestAlone(exam, inFabric),
              portsOf(exam, inFabric)));
    }
  }

  private static boolean recurs(Examination exam, List<Reading> first, List<Reading> again) {
    long recurring =
        first.stream()
            .filter(
                low ->
                    again.stream()
                        .anyMatch(
                            each ->
                                each.pair().equals(low.pair())
                                    && SharingInquiry.agrees(exam, low, each)))
            .count();
    return 2 * recurring > first.size();
  }

  /** The same readings with nothing else running. Empty until that round has been run. */
  private Optional<List<Reading>> runByThemselves(Examination exam, List<Reading> readings) {
    List<FlowGroup> round = SharingInquiry.again(exam, readings, Experiment.Kind.TwoNodes, peers);
    if (round.isEmpty()) {
      return Optional.empty();
    }
    List<Reading> again =
        readings.stream()
            .flatMap(
                low ->
                    exam.experimentsOn(low.pair()).stream()
                        .filter(
                            each ->
                                Objects.equals(each.experiment(), round.getFirst().experiment()))
                        .limit(1))
            .toList();
    if (again.isEmpty() && !rounds.contains(round)) {
      rounds.add(round);
    }
    return Optional.of(again)
        .filter(
            all ->
                !all.isEmpty()
                    && all.stream().allMatch(each -> exam.counts(each) && !each.failed()));
  }

  /** The best quiet reading that has a port of these, of the same pair if there is one. */
  private static @Nullable Reading bestAlone(Examination exam, List<Reading> lows) {
    Set<PortPair> pairs = lows.stream().map(Reading::pair).collect(toSet());
    return lows.stream()
        .flatMap(low -> exam.endsOf(low.pair()).stream())
        .distinct()
        .flatMap(end -> exam.experimentsAt(end).stream())
        .filter(
            each -> each.isQuiet() && !each.is(Experiment.Kind.SmallerPackets) && exam.isGood(each))
        .max(
            comparing((Reading each) -> pairs.contains(each.pair()))
                .thenComparingDouble(exam::valueOf))
        .orElse(null);
  }

  private static Set<PortId> portsOf(Examination exam, List<Reading> lows) {
    return lows.stream()
        .flatMap(low -> exam.endsOf(low.pair()).stream())
        .map(End::port)
        .collect(toCollection(LinkedHashSet::new));
  }
}
