package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.analysis.plan.SpecThreshold.Kind;
import io.rdmabench.crds.spec.ExpectationSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Rate;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a test's expectations. One that could never be held against a figure is refused, since it
 * would pass in silence.
 */
final class ExpectationResolver {
  private ExpectationResolver() {}

  static List<SpecThreshold> resolve(
      TestSpec test, List<Workload> workloads, FieldErrors mistakes) {
    List<ExpectationSpec> expectations = requireNonNullElse(test.expect(), List.of());
    return IntStream.range(0, expectations.size())
        .boxed()
        .flatMap(i -> resolve(expectations.get(i), workloads, mistakes.in("expect", i)).stream())
        .toList();
  }

  private static List<SpecThreshold> resolve(
      ExpectationSpec spec, List<Workload> workloads, FieldErrors mistakes) {
    int before = mistakes.count();
    Long bytes =
        mistakes.in("messageSize").parse(spec.messageSize(), TestResolver::parseSize).orElse(null);
    var limits = new ArrayList<SpecThreshold>();
    BiConsumer<Kind, Double> add =
        (kind, value) -> limits.add(new SpecThreshold(kind, value, bytes, spec.queuePairs()));
    readBandwidth(spec.minBandwidth(), mistakes, add);
    mistakes
        .in("minMessageRate")
        .parse(spec.minMessageRate(), Rate::parseMessageRate)
        .ifPresent(rate -> add.accept(Kind.MIN_MESSAGES_PER_SECOND, rate.value()));
    readLatency(Kind.MAX_MEAN_MICROS, spec.maxMeanLatency(), mistakes, add);
    readLatency(Kind.MAX_P50_MICROS, spec.maxP50Latency(), mistakes, add);
    readLatency(Kind.MAX_P99_MICROS, spec.maxP99Latency(), mistakes, add);
    mistakes.addIf(
        limits.isEmpty() && mistakes.count() == before,
        "it has no limit. Add minBandwidth, minMessageRate, maxMeanLatency, maxP50Latency or"
            + " maxP99Latency.");
    limits.forEach(limit -> checkApplies(limit, workloads, mistakes));
    return limits;
  }

  static void readBandwidth(
      @Nullable IntOrString least, FieldErrors mistakes, BiConsumer<Kind, Double> add) {
    mistakes
        .in("minBandwidth")
        .parse(least, Rate::parseBandwidth)
        .ifPresent(
            rate ->
                add.accept(
                    rate instanceof Rate.Gbps ? Kind.MIN_GBPS : Kind.MIN_PERCENT_OF_CEILING,
                    rate.value()));
  }

  static void readLatency(
      Kind kind, @Nullable IntOrString most, FieldErrors mistakes, BiConsumer<Kind, Double> add) {
    mistakes
        .in(kind.field())
        .parse(most, Times::parse)
        .ifPresent(time -> add.accept(kind, time.toNanos() / 1e3));
  }

  private static void checkApplies(
      SpecThreshold limit, List<Workload> workloads, FieldErrors mistakes) {
    if (workloads.stream().noneMatch(limit::covers)) {
      mistakes.add(
          "it matches nothing: it is for %s on %s, and the test runs %s on %s queue pairs. Correct it, or add that to the test."
              .formatted(
                  limit.messageSizeBytes() == null
                      ? "every size"
                      : Sizes.format(limit.messageSizeBytes()),
                  limit.queuePairs() == null
                      ? "any queue pairs"
                      : Figures.count(limit.queuePairs(), "queue pair"),
                  workloads.stream()
                      .map(workload -> Sizes.format(workload.messageSizeBytes()))
                      .distinct()
                      .collect(joining(", ")),
                  workloads.stream()
                      .map(workload -> String.valueOf(workload.queuePairs()))
                      .distinct()
                      .collect(joining(" and "))));
    }
    Settings settings = workloads.getFirst().settings();
    boolean unpaced = settings.rateLimitPerSecond() == null;
    FieldErrors field = mistakes.in(limit.kind().field());
    field.addIf(
        limit.kind().isLatency() && unpaced && settings.measure() == Measure.Bandwidth,
        "it matches nothing, since this test measures no latency. Move it to a test with measure"
            + " Latency.");
    field.addIf(
        !limit.kind().isLatency() && unpaced && settings.measure() == Measure.Latency,
        "it matches nothing, since this test measures latency alone. Move it to a test with measure"
            + " Bandwidth.");
  }
}
