package io.rdmabench.analysis.storage;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Holds a storage test's measurements against its pass marks. One miss fails the run. */
final class StorageMarks {
  private final StoragePlan test;
  private final Map<Key, List<Miss>> misses = new LinkedHashMap<>();
  private final Set<String> withoutCeiling = new TreeSet<>();

  private record Key(StoragePlan.ProfileThreshold mark, FioProfile profile) {}

  /** The shortfall is 1 at the mark, and lower the worse. */
  private record Miss(String node, double seen, double due, double shortfall) {}

  StorageMarks(StoragePlan test, List<StorageMeasurement> measured) {
    this.test = test;
    for (StorageMeasurement one : measured) {
      test.thresholds().stream()
          .filter(mark -> mark.covers(one.profile()))
          .forEach(mark -> hold(one, mark));
    }
  }

  Set<String> doubtedNodes() {
    return Stream.concat(
            withoutCeiling.stream(), misses.values().stream().flatMap(List::stream).map(Miss::node))
        .collect(toSet());
  }

  Stream<Finding> findings() {
    Stream<Finding> unjudged =
        withoutCeiling.isEmpty()
            ? Stream.empty()
            : Stream.of(
                Reason.NoCeiling.about(
                    Subject.RUN.inTest(test.name()),
                    "%s expects a share of the ceiling, and on %s there is none: no port was seen to carry it, or a software device did."
                        .formatted(test.name(), Words.list(withoutCeiling)),
                    "Write the mark as a bandwidth, like 10Gb/s."));
    return Stream.concat(
        unjudged,
        misses.entrySet().stream().map(entry -> finding(entry.getKey(), entry.getValue())));
  }

  private void hold(StorageMeasurement measured, StoragePlan.ProfileThreshold mark) {
    double due = mark.value();
    if (mark.kind() == SpecThreshold.Kind.MIN_PERCENT_OF_CEILING) {
      Double ceilingGbps = measured.layers().ceilingGbps();
      if (ceilingGbps == null) {
        withoutCeiling.add(measured.node());
        return;
      }
      due *= ceilingGbps / 100;
    }
    FioResult figures = measured.figures();
    double seen =
        switch (mark.kind()) {
          case MIN_GBPS, MIN_PERCENT_OF_CEILING -> figures.bandwidthGbps();
          case MIN_MESSAGES_PER_SECOND -> figures.iops();
          case MAX_MEAN_MICROS -> figures.latencyMicros().mean();
          case MAX_P50_MICROS -> figures.latencyMicros().p50();
          case MAX_P99_MICROS -> figures.latencyMicros().p99();
        };
    double shortfall = mark.kind().isLatency() ? due / seen : seen / due;
    if (shortfall < 1) {
      misses
          .computeIfAbsent(new Key(mark, measured.profile()), _ -> new ArrayList<>())
          .add(new Miss(measured.node(), seen, due, shortfall));
    }
  }

  /** It names no node: the client and the storage may each be at fault. */
  private Finding finding(Key key, List<Miss> missed) {
    List<Miss> worstFirst = missed.stream().sorted(comparingDouble(Miss::shortfall)).toList();
    SpecThreshold.Kind kind = key.mark().kind();
    return Reason.BelowExpectation.about(
        Subject.RUN.inTest(test.name()),
        "%s (%s) missed its %s of %s: %s."
            .formatted(
                test.name(),
                key.profile().label(),
                key.mark().field(),
                format(kind, worstFirst.getFirst().due()),
                Words.list(
                    worstFirst.stream()
                        .map(miss -> format(kind, miss.seen()) + " on " + miss.node())
                        .toList(),
                    3)),
        "See the layers of this test for whether the fabric or the storage is the limit.");
  }

  private static String format(SpecThreshold.Kind kind, double value) {
    return kind.isLatency()
        ? Figures.micros(value)
        : kind == SpecThreshold.Kind.MIN_MESSAGES_PER_SECOND
            ? Figures.number(value) + " IOPS"
            : Figures.gbps(value);
  }
}
