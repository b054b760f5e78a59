package io.rdmabench.model.workload;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The tests that a spec asks for, and the names that their results carry. */
public final class SpecTests {
  private static final String DEFAULT_TESTS =
      """
      [{"operation": "Write", "messageSizes": ["1Mi"], "queuePairs": [4]},
       {"operation": "Read", "messageSizes": ["1Mi"], "queuePairs": [4]},
       {"operation": "Write", "measure": "Latency"}]
      """;

  private static final Map<PatternSpec.Type, String> DEFAULT_TESTS_OF_COLLECTIVES =
      Map.of(
          PatternSpec.Type.AllToAll,
              "[{\"name\": \"all-to-all\", \"messageSizes\": [\"1Mi\"], \"queuePairs\": [4]}]",
          PatternSpec.Type.AllReduce, "[{}]");

  private SpecTests() {}

  /** Returns the spec's tests, or else the default tests if it has nothing else to do. */
  public static List<TestSpec> of(BenchmarkSpec spec) {
    if (spec.tests() != null) {
      return spec.tests();
    }
    return spec.storageTests() != null || spec.mode() == Mode.Inspect
        ? List.of()
        : List.of(
            Json.read(
                DEFAULT_TESTS_OF_COLLECTIVES.getOrDefault(
                    requireNonNullElse(spec.pattern(), PatternSpec.RING).type(), DEFAULT_TESTS),
                TestSpec[].class));
  }

  public static Operation operationOf(TestSpec test) {
    return requireNonNullElse(test.operation(), isTcp(test) ? Operation.Send : Operation.Write);
  }

  public static Measure measureOf(TestSpec test) {
    return requireNonNullElse(test.measure(), Measure.Bandwidth);
  }

  public static PatternSpec patternOf(BenchmarkSpec spec, TestSpec test) {
    return requireNonNullElse(test.pattern(), requireNonNullElse(spec.pattern(), PatternSpec.RING));
  }

  /** The same as {@link #nameOf(TestSpec)}, but an all-reduce is not named after its operation. */
  public static String nameOf(BenchmarkSpec spec, TestSpec test) {
    return test.name() == null && patternOf(spec, test).type() == PatternSpec.Type.AllReduce
        ? "all-reduce"
        : nameOf(test);
  }

  /** The test's own name, or else one such as write-bw. */
  public static String nameOf(TestSpec test) {
    return requireNonNullElse(test.name(), defaultNameOf(test));
  }

  public static String defaultNameOf(TestSpec test) {
    String verb = isTcp(test) ? "tcp" : operationOf(test).name().replaceAll("(?<=.)([A-Z])", "-$1");
    String suffix =
        switch (measureOf(test)) {
          case Bandwidth -> "-bw";
          case Latency -> "-lat";
          case Batch -> "-batch";
        };
    return verb.toLowerCase(Locale.ROOT) + suffix;
  }

  private static boolean isTcp(TestSpec test) {
    return test.transport() == Transport.TCP;
  }
}
