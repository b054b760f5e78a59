package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.ExpectationSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates the burn-ins of a spec, and the pass marks for its ports. */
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

  /**
   * The marks among a test's expectations.
   *
   * @param firstIndex that of the test's first workload in the plan
   */
  static List<PortLimit> marks(
      TestSpec test, List<Workload> workloads, int firstIndex, FieldErrors errors) {
    List<ExpectationSpec> expectations = requireNonNullElse(test.expect(), List.of());
    var marks = new ArrayList<PortLimit>();
    for (int i = 0; i < expectations.size(); i++) {
      ExpectationSpec spec = expectations.get(i);
      if (spec.maxErrors() == null && spec.maxLoss() == null) {
        continue;
      }
      FieldErrors here = errors.in("expect", i);
      Long bytes =
          here.parse("messageSize", spec.messageSize(), TestResolver::parseSize).orElse(null);
      List<Integer> covered =
          IntStream.range(0, workloads.size())
              .filter(at -> SpecThreshold.covers(bytes, spec.queuePairs(), workloads.get(at)))
              .mapToObj(at -> firstIndex + at)
              .toList();
      ExpectationResolver.checkCovers(bytes, spec.queuePairs(), workloads, here);
      if (spec.maxErrors() != null) {
        marks.add(new PortLimit(PortLimit.Kind.ERRORS, (double) spec.maxErrors(), covered));
      }
      here.parse("maxLoss", spec.maxLoss(), BurnInResolver::parseLoss)
          .ifPresent(
              share -> {
                checkLossIsSeen(workloads.getFirst().settings(), here.in("maxLoss"));
                marks.add(new PortLimit(PortLimit.Kind.LOSS, share, covered));
              });
    }
    return List.copyOf(marks);
  }

  private static void checkLossIsSeen(Settings settings, FieldErrors errors) {
    if (settings.transport() == Transport.TCP) {
      errors.add("a port's loss counters do not count TCP. Move it to a test on RC.");
    } else if (!settings.transport().reliable()
        && (!settings.operation().consumesReceive() || settings.pingPongs())) {
      errors.add(
          "on %s only the receiver of a stream can count what was lost. Use operation Send with measure Bandwidth, or transport RC."
              .formatted(settings.transport()));
    }
  }

  private static double parseLoss(String text) {
    if (!text.matches("[0-9]{1,2}(\\.[0-9]{1,12})? ?%")) {
      throw new IllegalArgumentException(
          "\"%s\" is not a share of the packets. Write a percentage below 100, like 0.001%% or 0%%."
              .formatted(text));
    }
    return Double.parseDouble(text.replace("%", "")) / 100;
  }
}
