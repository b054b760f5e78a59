package io.rdmabench.analysis.storage;

import static java.util.Comparator.comparingDouble;

import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.results.ThresholdCheck;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Checks each client's first reading against the test's {@code expect}. One miss fails the run. */
final class StorageExpectations {
  private StorageExpectations() {}

  static List<Finding> check(
      StoragePlan test, List<StorageMeasurement> measured, ResultTable table) {
    record Missed(WorkloadId workload, SpecThreshold expected) {}
    record Miss(String node, ThresholdCheck check) {}
    Map<Missed, List<Miss>> misses = new LinkedHashMap<>();
    Set<String> withoutCeiling = new TreeSet<>();
    for (StorageMeasurement each : measured) {
      PairResult row = table.rowOf(each);
      for (SpecThreshold expected : test.thresholdsOf(each.profile())) {
        ThresholdCheck check =
            ThresholdCheck.of(
                    expected.kind(), expected.value(), each.layers().ceilingGbps(), row.first())
                .orElse(null);
        if (check == null) {
          withoutCeiling.add(each.node());
        } else if (check.isMissed()) {
          misses
              .computeIfAbsent(new Missed(row.workload(), expected), _ -> new ArrayList<>())
              .add(new Miss(each.node(), check));
          if (!row.grade().fails()) {
            table
                .series(row.workload())
                .orElseThrow()
                .grade(row.pair(), _ -> row.showing(row.first()).with(Grade.BelowThreshold));
          }
        }
      }
    }
    var findings = new ArrayList<Finding>();
    Subject subject = Subject.RUN.inTest(test.name());
    if (!withoutCeiling.isEmpty()) {
      findings.add(
          Reason.NoCeiling.about(
              subject,
              "%s expects a share of the ceiling, and on %s there is none: no port was seen to carry it, or a software device did."
                  .formatted(test.name(), Words.list(withoutCeiling)),
              "Write the threshold as a bandwidth, like 10Gb/s."));
    }
    misses.forEach(
        (missed, clients) -> {
          clients.sort(comparingDouble(miss -> miss.check().score()));
          Metric metric = clients.getFirst().check().metric();
          findings.add(
              Reason.BelowExpectation.about(
                  subject,
                  "%s missed its %s of %s: %s."
                      .formatted(
                          missed.workload().label(),
                          metric == Metric.Iops ? "minIops" : missed.expected().kind().field(),
                          metric.format(clients.getFirst().check().threshold()),
                          Words.list(
                              clients.stream()
                                  .map(
                                      miss ->
                                          metric.format(miss.check().value())
                                              + " on "
                                              + miss.node())
                                  .toList(),
                              3)),
                  "See the layers of this test for whether the fabric or the storage is the"
                      + " limit."));
        });
    return findings;
  }
}
