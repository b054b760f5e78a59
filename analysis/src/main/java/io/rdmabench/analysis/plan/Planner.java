package io.rdmabench.analysis.plan;

import static io.rdmabench.model.input.FieldErrors.timeBetween;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.SchemaValidator;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.SpecTests;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Validates a spec and turns it into a plan. It repeats every check of the API server, since the
 * command line has none.
 */
public final class Planner {
  /** The most combinations of size and queue-pair count, over all tests. */
  public static final int MAX_WORKLOADS = 1024;

  private Planner() {}

  /** Returns the plan, or throws an {@link InvalidInputException} with every error found. */
  public static Plan plan(BenchmarkSpec spec, Policy policy) {
    var errors = new FieldErrors();
    Plan plan = resolve(spec, policy, errors);
    List<Finding> warnings = TestIntent.check(spec, plan, errors);
    errors.throwIfAny();
    return plan.withWarnings(warnings);
  }

  /** A run that has been measured keeps its plan, even with a threshold that no link can meet. */
  public static Plan planOfFinishedRun(BenchmarkSpec spec) {
    var errors = new FieldErrors();
    Plan plan = resolve(spec, Policy.DEFAULT, errors);
    errors.throwIfAny();
    return plan;
  }

  private static Plan resolve(BenchmarkSpec spec, Policy policy, FieldErrors errors) {
    SchemaValidator.checkSpec(RdmaBenchmark.KIND, Json.MAPPER.valueToTree(spec));
    NodesSpec nodes = requireNonNullElse(spec.nodes(), NodesSpec.EMPTY);
    NodesValidator.check(nodes, errors.in("nodes"));
    PatternSpec pattern = requireNonNullElse(spec.pattern(), PatternSpec.RING);
    NodesValidator.check(pattern, nodes, errors.in("pattern"));
    List<Rail> rails =
        RailResolver.resolve(requireNonNullElse(spec.rails(), policy.rails()), policy, errors);

    var tests = new ArrayList<TestPlan>();
    var workloads = new ArrayList<Workload>();
    var names = new HashSet<String>();
    List<TestSpec> specs = SpecTests.of(spec);
    for (int i = 0; i < specs.size(); i++) {
      TestSpec test = specs.get(i);
      FieldErrors here = errors.in("tests", i);
      String name = SpecTests.nameOf(spec, test);
      here.claimName(name, names, "tests");
      if (test.pattern() != null) {
        NodesValidator.check(test.pattern(), nodes, here.in("pattern"));
      }
      PatternSpec testPattern = SpecTests.patternOf(spec, test);
      int before = errors.count();
      List<Workload> resolved = new TestResolver(test, testPattern, here).workloads(name);
      // Beyond the limit, the costly checks of each workload are skipped.
      boolean fits = workloads.size() + resolved.size() <= MAX_WORKLOADS;
      List<Workload> sound = fits && errors.count() == before ? resolved : List.of();
      List<SpecThreshold> thresholds = ExpectationResolver.resolve(test, sound, here);
      List<PortLimit> limits = ExpectationResolver.portLimits(test, sound, workloads.size(), here);
      Duration burnIn = BurnInResolver.burnIn(test, resolved, here);
      if (fits) {
        resolved.forEach(
            workload -> new WorkloadValidator(test, workload, here).check(testPattern, rails));
      }
      List<Integer> indexes =
          IntStream.range(workloads.size(), workloads.size() + resolved.size()).boxed().toList();
      tests.add(new TestPlan(name, testPattern, indexes, thresholds, limits, burnIn, null));
      workloads.addAll(resolved);
    }

    for (int i = 0; i < specs.size(); i++) {
      TestPlan own = tests.get(i);
      tests.set(
          i,
          own.beside(
              LoadValidator.loadOf(specs.get(i), own, tests, workloads, errors.in("tests", i))));
    }
    checkAllWorkloads(workloads, errors.in("tests"));
    List<StoragePlan> storageTests = StorageResolver.resolve(spec, names, errors);
    ToleranceSpec defaults = policy.tolerance();
    ToleranceSpec given = requireNonNullElse(spec.tolerance(), defaults);
    String bandwidth = requireNonNullElse(given.bandwidth(), requireNonNull(defaults.bandwidth()));
    String latency = requireNonNullElse(given.latency(), requireNonNull(defaults.latency()));
    double bandwidthTolerance = parseTolerance(bandwidth, 100, errors.in("tolerance.bandwidth"));
    double latencyTolerance = parseTolerance(latency, 100_000, errors.in("tolerance.latency"));
    var inRange = timeBetween(Duration.ofSeconds(1), Duration.ofDays(7));
    Duration timeout = errors.parse("timeout", spec.timeout(), inRange).orElse(null);
    BurnInResolver.checkTotal(tests, timeout, errors);
    checkTopLevel(spec, errors);
    return new Plan(
        requireNonNullElse(spec.mode(), Mode.Measure),
        nodes,
        rails,
        List.copyOf(tests),
        List.copyOf(workloads),
        storageTests,
        bandwidthTolerance,
        latencyTolerance,
        requireNonNullElse(spec.askSwitches(), true),
        timeout,
        policy,
        /* warnings= */ List.of());
  }

  private static void checkTopLevel(BenchmarkSpec spec, FieldErrors errors) {
    var inRange = timeBetween(Duration.ZERO, Duration.ofDays(3650));
    errors.parse("ttlAfterFinished", spec.ttlAfterFinished(), inRange);
    if (spec.baseline() != null && !spec.baseline().hasOneSource()) {
      errors.in("baseline").add("give either name or lastPassed: true.");
    }
    if (spec.mode() == Mode.Inspect
        && ObjectUtils.anyNotNull(
            spec.tests(), spec.storageTests(), spec.pattern(), spec.baseline())) {
      errors.in("mode").add(BenchmarkSpec.INSPECT_SENDS_NO_TRAFFIC + ".");
    }
  }

  private static void checkAllWorkloads(List<Workload> workloads, FieldErrors errors) {
    errors.addIf(
        workloads.size() > MAX_WORKLOADS,
        "they come to %d combinations of size and queue pairs, and the limit is %d. Split them over several benchmarks."
            .formatted(workloads.size(), MAX_WORKLOADS));
    errors.addIf(
        Plan.gpuTypes(workloads).count() > 1,
        "a runner pod gets one vendor's GPUs, so Cuda and Rocm cannot be mixed. Give each a"
            + " benchmark of its own.");
  }

  private static double parseTolerance(String percentage, int maxPercent, FieldErrors errors) {
    double percent =
        percentage.matches("[0-9]{1,6}(\\.[0-9]{1,3})? ?%")
            ? Double.parseDouble(percentage.replace("%", ""))
            : 0;
    errors.addIf(
        percent <= 0 || percent > maxPercent,
        "\"%s\" is not a tolerance. Write a percentage above 0 and up to %d, like 10%%."
            .formatted(percentage, maxPercent));
    return percent / 100;
  }
}
