package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.SchemaValidator;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Checks a spec as a whole. It refuses all that the API server would, since the command line has
 * none.
 */
public final class Planner {
  /** Sizes times queue-pair counts, over all tests. */
  public static final int MAX_WORKLOADS = 1024;

  private static final String DEFAULT_TESTS =
      """
      {"tests": [
        {"operation": "Write", "messageSizes": ["1Mi"], "queuePairs": [4]},
        {"operation": "Read", "messageSizes": ["1Mi"], "queuePairs": [4]},
        {"operation": "Write", "measure": "Latency"}]}
      """;

  private Planner() {}

  /** Returns the plan, or throws an {@link InvalidInputException} with every mistake found. */
  public static Plan plan(BenchmarkSpec spec, Policy policy) {
    SchemaValidator.checkSpec(RdmaBenchmark.KIND, Json.MAPPER.valueToTree(spec));
    var mistakes = new FieldErrors();
    NodesSpec nodes = requireNonNullElse(spec.nodes(), NodesSpec.EMPTY);
    NodesValidator.check(nodes, mistakes.in("nodes"));
    PatternSpec pattern = requireNonNullElse(spec.pattern(), PatternSpec.RING);
    NodesValidator.check(pattern, nodes, mistakes.in("pattern"));
    List<Rail> rails =
        RailResolver.resolve(requireNonNullElse(spec.rails(), policy.rails()), policy, mistakes);

    var tests = new ArrayList<TestPlan>();
    var workloads = new ArrayList<Workload>();
    List<TestSpec> asked = testsOf(spec);
    for (int i = 0; i < asked.size(); i++) {
      TestSpec test = asked.get(i);
      FieldErrors here = mistakes.in("tests", i);
      String name = requireNonNullElse(test.name(), TestResolver.defaultName(test));
      here.addIf(
          tests.stream().anyMatch(earlier -> earlier.name().equals(name)),
          "two tests are called %s. Give each a name of its own.".formatted(name));
      if (test.pattern() != null) {
        NodesValidator.check(test.pattern(), nodes, here.in("pattern"));
      }
      PatternSpec own = requireNonNullElse(test.pattern(), pattern);
      int before = mistakes.count();
      List<Workload> resolved = new TestResolver(test, name, here).workloads();
      // A plan far beyond the limit is refused for that, before it is dear to check.
      boolean fits = workloads.size() + resolved.size() <= MAX_WORKLOADS;
      List<SpecThreshold> limits =
          fits && mistakes.count() == before
              ? ExpectationResolver.resolve(test, resolved, here)
              : List.of();
      if (fits) {
        resolved.forEach(workload -> WorkloadValidator.check(test, workload, own, rails, here));
      }
      tests.add(
          new TestPlan(
              name,
              own,
              IntStream.range(workloads.size(), workloads.size() + resolved.size())
                  .boxed()
                  .toList(),
              limits));
      workloads.addAll(resolved);
    }
    checkTogether(workloads, mistakes.in("tests"));
    ToleranceSpec tolerance = requireNonNullElse(spec.tolerance(), policy.tolerance());
    var plan =
        new Plan(
            requireNonNullElse(spec.mode(), Mode.Measure),
            nodes,
            rails,
            List.copyOf(tests),
            List.copyOf(workloads),
            StorageResolver.resolve(spec, tests.stream().map(TestPlan::name), mistakes),
            fraction(
                requireNonNullElse(
                    tolerance.bandwidth(), requireNonNull(policy.tolerance().bandwidth())),
                100,
                mistakes.in("tolerance.bandwidth")),
            fraction(
                requireNonNullElse(
                    tolerance.latency(), requireNonNull(policy.tolerance().latency())),
                100_000,
                mistakes.in("tolerance.latency")),
            mistakes
                .in("timeout")
                .parseTime(spec.timeout(), Duration.ofSeconds(1), Duration.ofDays(7))
                .orElse(null),
            policy);
    checkRest(spec, mistakes);
    mistakes.throwIfAny();
    return plan;
  }

  /** The spec's tests, or those of an empty spec. */
  public static List<TestSpec> testsOf(BenchmarkSpec spec) {
    return spec.tests() != null
        ? spec.tests()
        : spec.storageTests() != null || spec.mode() == Mode.Inspect
            ? List.of()
            : requireNonNull(Json.read(DEFAULT_TESTS, BenchmarkSpec.class).tests());
  }

  private static void checkRest(BenchmarkSpec spec, FieldErrors mistakes) {
    mistakes
        .in("ttlAfterFinished")
        .parseTime(spec.ttlAfterFinished(), Duration.ZERO, Duration.ofDays(3650));
    mistakes
        .in("baseline")
        .addIf(
            spec.baseline() != null && !spec.baseline().hasOneSource(),
            "give either name or lastPassed: true.");
    mistakes
        .in("mode")
        .addIf(
            spec.mode() == Mode.Inspect
                && Stream.of(spec.tests(), spec.storageTests(), spec.pattern(), spec.baseline())
                    .anyMatch(Objects::nonNull),
            BenchmarkSpec.INSPECT_SENDS_NO_TRAFFIC + ".");
  }

  private static void checkTogether(List<Workload> workloads, FieldErrors mistakes) {
    mistakes.addIf(
        workloads.size() > MAX_WORKLOADS,
        "they come to %d combinations of size and queue pairs, and the limit is %d. Split them over several benchmarks."
            .formatted(workloads.size(), MAX_WORKLOADS));

    mistakes.addIf(
        Plan.gpuTypes(workloads).count() > 1,
        "a runner pod gets one vendor's GPUs, so Cuda and Rocm cannot be mixed. Give each a"
            + " benchmark of its own.");
  }

  private static double fraction(String percentage, int mostPercent, FieldErrors mistakes) {
    double percent =
        percentage.matches("[0-9]{1,6}(\\.[0-9]{1,3})? ?%")
            ? Double.parseDouble(percentage.replace("%", ""))
            : 0;
    mistakes.addIf(
        percent <= 0 || percent > mostPercent,
        "\"%s\" is not a tolerance. Write a percentage above 0 and up to %d, like 10%%."
            .formatted(percentage, mostPercent));
    return percent / 100;
  }
}
