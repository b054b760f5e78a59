package io.rdmabench.analysis.plan;

import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates the burn-ins of a spec. */
final class BurnInResolver {
  private static final Duration SHORTEST = Duration.ofSeconds(10);

  private BurnInResolver() {}

  static @Nullable Duration burnIn(TestSpec test, List<Workload> workloads, FieldErrors errors) {
    Duration burnIn =
        errors
            .parse("burnIn", test.burnIn(), FieldErrors.timeBetween(SHORTEST, TestSpec.MAX_BURN_IN))
            .orElse(null);
    if (burnIn == null || workloads.isEmpty()) {
      return null;
    }
    FieldErrors here = errors.in("burnIn");
    here.addIf(
        test.iterations() != null,
        "it runs for a time, so it cannot count iterations. Leave iterations out.");
    here.addIf(
        test.beside() != null,
        "a test with beside compares two short readings, and cannot be a burn-in. Put burnIn on"
            + " another test.");
    Long millis = workloads.getFirst().settings().durationMillis();
    if (millis != null && 2 * millis * workloads.size() > burnIn.toMillis()) {
      here.add(
          "%s is too short to repeat %s of %s. Raise it, or lower duration, which in a burn-in is the length of a retest."
              .formatted(
                  Times.format(burnIn),
                  Figures.count(workloads.size(), "measurement"),
                  Times.format(Duration.ofMillis(millis))));
    }
    return burnIn;
  }

  static void checkTotal(List<TestPlan> tests, @Nullable Duration timeout, FieldErrors errors) {
    Duration total =
        tests.stream()
            .flatMap(test -> Stream.ofNullable(test.burnIn()))
            .reduce(Duration.ZERO, Duration::plus);
    errors
        .in("tests")
        .addIf(
            total.compareTo(TestSpec.MAX_BURN_IN) > 0,
            "they run one after another, and their burn-ins come to %s. The limit is %s, so shorten them, or split them over several benchmarks."
                .formatted(Times.format(total), Times.format(TestSpec.MAX_BURN_IN)));
    if (timeout != null && timeout.compareTo(total) <= 0) {
      errors
          .in("timeout")
          .add(
              "%s would end the run before its burn-in of %s. Leave it out, and the run gets the time that it needs."
                  .formatted(Times.format(timeout), Times.format(total)));
    }
  }
}
