package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingInt;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.GradedPairs;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.Thresholds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a report, in the same way with a cluster and without. */
public final class Reports {
  private Reports() {}

  /** With the thresholds and grades of the verdict's own table. */
  public static Report of(
      Report.@Nullable Benchmark benchmark,
      Verdict verdict,
      List<Outcome> outcomes,
      List<Host> hosts) {
    ResultTable table = verdict.results();
    return of(benchmark, verdict, table.thresholds(), table.grades().toList(), outcomes, hosts);
  }

  public static Report of(
      Report.@Nullable Benchmark benchmark,
      Verdict verdict,
      List<Thresholds> thresholds,
      List<GradedPairs> grades,
      List<Outcome> outcomes,
      List<Host> hosts) {
    return new Report(
        RdmaBenchmark.API_VERSION,
        Report.KIND,
        null,
        false,
        benchmark,
        verdict.phase(),
        verdict.message(),
        verdict.tests(),
        thresholds,
        grades,
        inOrder(outcomes, Measurement.class),
        inOrder(outcomes, Problem.class),
        List.of(),
        hosts,
        List.of(),
        verdict.findings());
  }

  private static <T extends Outcome> List<T> inOrder(List<Outcome> outcomes, Class<T> kind) {
    return outcomes.stream()
        .filter(kind::isInstance)
        .sorted(comparingInt(Outcome::round).thenComparing(outcome -> outcome.client().rail()))
        .map(kind::cast)
        .toList();
  }
}
