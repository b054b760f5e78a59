package io.rdmabench.cli.input;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
import io.rdmabench.analysis.judge.BaselineRule;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.analysis.storage.StorageMeasurements;
import io.rdmabench.analysis.switches.SeenTopology;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.Launch;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.StorageMeasurement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of a run with no cluster. The name and the spec go into the report as
 * written.
 *
 * @param baseline the saved report to compare with
 * @param launch present for a list of hosts
 */
public record RunRequest(
    @Nullable String name,
    BenchmarkSpec spec,
    @Nullable ComparedRun baseline,
    @Nullable Launch launch) {
  /** A run that reads its hosts, and measures nothing. */
  public static RunRequest inspection(boolean askSwitches) {
    Map<String, Object> fields = Map.of("mode", Mode.Inspect, "askSwitches", askSwitches);
    return new RunRequest(null, Json.MAPPER.convertValue(fields, BenchmarkSpec.class));
  }

  public RunRequest(@Nullable String name, BenchmarkSpec spec) {
    this(name, spec, null, null);
  }

  /** The same, compared with the saved report in this file, if one is named. */
  public RunRequest withBaseline(@Nullable String file) {
    return file == null
        ? this
        : new RunRequest(name, spec, ComparedRun.of(file, InputFiles.measuredReport(file)), launch);
  }

  public RunRequest by(Launch how) {
    return new RunRequest(name, spec, baseline, how);
  }

  /** The report of a run that has its verdict, after the comparison with the baseline. */
  public Report report(Instant startedAt, Verdict judged, RunState state, List<Host> hosts) {
    List<StorageMeasurement> storage =
        StorageMeasurements.of(state.storageOutcomes().get().toList(), hosts);
    Verdict verdict = judged;
    if (baseline != null && BaselineRule.appliesTo(judged)) {
      var run =
          new ComparedRun(
                  "this run", spec, state.hosts(), judged.results(), storage, judged.findings())
              .measuredBy(Subcommand.version());
      verdict =
          BaselineRule.applyNamed(
              judged, new RunComparison(baseline, run, Tolerance.of(state.plan())));
    }
    List<Outcome> outcomes = state.outcomes().get().toList();
    return report(startedAt, verdict, outcomes, hosts)
        .withStorage(storage)
        .withTopology(SeenTopology.withRouters(hosts, state.surveys(), outcomes));
  }

  /** The report of a run that ended before it had any host. */
  public Report unmeasured(Verdict verdict) {
    return report(null, verdict, List.of(), List.of());
  }

  private Report report(
      @Nullable Instant startedAt, Verdict verdict, List<Outcome> outcomes, List<Host> hosts) {
    var benchmark = new Report.Benchmark(name, null, startedAt, Instant.now(), spec, launch);
    return Reports.of(benchmark, verdict, outcomes, hosts).measuredBy(Subcommand.version());
  }
}
