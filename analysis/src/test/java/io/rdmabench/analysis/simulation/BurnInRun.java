package io.rdmabench.analysis.simulation;

import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.results.Report;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;

/**
 * A burn-in of 24 hours in 96 passes on a modelled fabric, whose ports have counters and sensors.
 */
public final class BurnInRun {
  public final ModelFabric fabric;
  public final Simulation run;
  public final String spec;

  /** The counters that rise at a port, by its label. */
  public Function<String, Map<String, Long>> rises = _ -> Map.of();

  public Function<String, Map<String, Counters.UnknownCause>> unknown = _ -> Map.of();
  public Function<String, Counters.Traffic> bytes = _ -> null;
  public ToDoubleFunction<String> celsius = _ -> 60;

  /** Is given the number of the pass before each round. After the last pass it is 97. */
  public IntConsumer beforeRound = _ -> {};

  private final int roundsPerPass;
  private final int passes;

  /** On one switch, with two rails. */
  public BurnInRun(PatternSpec.Type pattern, int nodes) {
    this(new ModelFabric(new ModelFabric.Shape(nodes, 2), nodes), pattern, "");
  }

  /** The fields are more of the test's, each after a comma. */
  public BurnInRun(ModelFabric fabric, PatternSpec.Type pattern, String fields) {
    this.fabric = fabric;
    spec =
        "tests: [{name: burn-in, burnIn: 24h, messageSizes: [1Mi], queuePairs: [4], pattern: {type: %s}%s}]"
            .formatted(pattern, fields);
    run = fabric.simulation(spec);
    var rounds =
        NodeSelection.outline(
            MadeUp.plan(spec),
            MadeUp.selection(fabric.hosts()),
            fabric.ports().size() / fabric.hosts().size());
    passes = rounds.passAt(1).orElseThrow().passes().count();
    roundsPerPass = (int) rounds.totals().rounds() / passes;
    run.afterEachRound =
        () -> beforeRound.accept(Math.min(passes, run.rounds.size() / roundsPerPass) + 1);
    run.observations =
        (self, _) ->
            new Observations(
                new Counters(
                    bytes.apply(self.label()),
                    null,
                    new TreeMap<>(rises.apply(self.label())),
                    new TreeMap<>(unknown.apply(self.label()))),
                null,
                List.of(),
                Simulation.START.plus(
                    Duration.ofHours(24)
                        .multipliedBy(run.rounds.size())
                        .dividedBy((long) passes * roundsPerPass)),
                new Observations.Temperatures(celsius.applyAsDouble(self.label()), null));
  }

  /** That of the round that is being measured. */
  public int pass() {
    return Math.ceilDiv(run.rounds.size(), roundsPerPass);
  }

  /** Whether the round that is being measured is the first of this pass. */
  public boolean begins(int pass) {
    return run.rounds.size() == (pass - 1) * roundsPerPass + 1;
  }

  /** These cables carry this share of their rate in the passes that match. */
  public BurnInRun slowing(List<Link.Duplex> cables, double share, IntPredicate passes) {
    for (Link.Duplex cable : cables) {
      double gbps = cable.up().gbps;
      beforeRound =
          beforeRound.andThen(
              pass -> cable.change(link -> link.gbps = gbps * (passes.test(pass) ? share : 1)));
    }
    return this;
  }

  public BurnInRun slowing(String port, double share, IntPredicate passes) {
    return slowing(fabric.cables(port), share, passes);
  }

  /** One flow of the port reports a flap, in the first round of this pass. */
  public BurnInRun flapping(String port, int pass) {
    var reported = new HashSet<String>();
    rises =
        each ->
            each.equals(port) && begins(pass) && reported.add(port)
                ? Map.of("link_downed", 1L, "carrier_down_count", 1L)
                : Map.of();
    return this;
  }

  public Verdict verdict() {
    beforeRound.accept(1);
    return run.run();
  }

  /** Runs it, and gives its report. */
  public Report report() {
    Verdict verdict = verdict();
    var benchmark =
        new Report.Benchmark(
            "burn-in",
            null,
            Simulation.START,
            Simulation.START.plus(run.measuringTime()),
            new DraftRun(spec).spec,
            null);
    return Reports.of(benchmark, verdict, run.outcomes, fabric.hosts());
  }
}
