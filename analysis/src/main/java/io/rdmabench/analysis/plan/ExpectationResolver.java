package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.analysis.plan.SpecThreshold.Kind;
import io.rdmabench.crds.spec.ExpectationSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Rate;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a test's expectations into thresholds. One that applies to no measurement is refused, since
 * it would always pass.
 */
final class ExpectationResolver {
  private ExpectationResolver() {}

  /** With no workloads, as for a test that has other errors, it only parses. */
  static List<SpecThreshold> resolve(TestSpec test, List<Workload> workloads, FieldErrors errors) {
    List<ExpectationSpec> expectations = requireNonNullElse(test.expect(), List.of());
    var thresholds = new ArrayList<SpecThreshold>();
    for (int i = 0; i < expectations.size(); i++) {
      FieldErrors here = errors.in("expect", i);
      for (SpecThreshold threshold : parse(expectations.get(i), "minMessageRate", here)) {
        if (!workloads.isEmpty()) {
          checkApplies(threshold, workloads, here);
        }
        here.in("maxTailRatio")
            .addIf(
                threshold.kind() == Kind.MAX_TAIL_RATIO && test.beside() == null,
                "it matches nothing, since this test runs beside no other. Name one in beside.");
        thresholds.add(threshold);
      }
    }
    return List.copyOf(thresholds);
  }

  /**
   * Parses the thresholds of one expectation.
   *
   * @param rateField the name of the message rate's field, which in a storage test is minIops
   */
  static List<SpecThreshold> parse(ExpectationSpec spec, String rateField, FieldErrors errors) {
    int before = errors.count();
    Long bytes =
        errors.parse("messageSize", spec.messageSize(), TestResolver::parseSize).orElse(null);
    var thresholds = new ArrayList<SpecThreshold>();
    BiConsumer<Kind, Double> add =
        (kind, value) -> thresholds.add(new SpecThreshold(kind, value, bytes, spec.queuePairs()));
    errors
        .parse("minBandwidth", spec.minBandwidth(), ExpectationResolver::parseMinBandwidth)
        .ifPresent(
            rate ->
                add.accept(
                    rate instanceof Rate.Gbps ? Kind.MIN_GBPS : Kind.MIN_PERCENT_OF_CEILING,
                    rate.value()));
    errors
        .parse(rateField, spec.minMessageRate(), Rate::parseMessageRate)
        .ifPresent(rate -> add.accept(Kind.MIN_MESSAGES_PER_SECOND, rate.value()));
    parseLatency(Kind.MAX_MEAN_MICROS, spec.maxMeanLatency(), errors, add);
    parseLatency(Kind.MAX_P50_MICROS, spec.maxP50Latency(), errors, add);
    parseLatency(Kind.MAX_P99_MICROS, spec.maxP99Latency(), errors, add);
    if (spec.maxTailRatio() != null) {
      add.accept(Kind.MAX_TAIL_RATIO, spec.maxTailRatio());
    }
    errors.addIf(
        thresholds.isEmpty()
            && errors.count() == before
            && spec.maxErrors() == null
            && spec.maxLoss() == null,
        "it has no limit. Add minBandwidth, %s, maxMeanLatency, maxP50Latency or maxP99Latency."
            .formatted(rateField));
    return thresholds;
  }

  private static void parseLatency(
      Kind kind, @Nullable IntOrString max, FieldErrors errors, BiConsumer<Kind, Double> add) {
    errors
        .parse(kind.field(), max, Times::parse)
        .ifPresent(time -> add.accept(kind, time.toNanos() / 1e3));
  }

  private static void checkCovers(
      @Nullable Long bytes,
      @Nullable Integer queuePairs,
      List<Workload> workloads,
      FieldErrors errors) {
    if (workloads.stream().noneMatch(each -> SpecThreshold.covers(bytes, queuePairs, each))) {
      Stream<String> sizes = workloads.stream().map(Workload::messageSizeBytes).map(Sizes::format);
      Stream<String> counts = workloads.stream().map(Workload::queuePairs).map(String::valueOf);
      errors.add(
          "it matches nothing: it is for %s on %s, and the test runs %s on %s queue pairs. Correct it, or add that to the test."
              .formatted(
                  bytes == null ? "every size" : Sizes.format(bytes),
                  queuePairs == null ? "any queue pairs" : Figures.count(queuePairs, "queue pair"),
                  sizes.distinct().collect(joining(", ")),
                  counts.distinct().collect(joining(" and "))));
    }
  }

  private static void checkApplies(
      SpecThreshold threshold, List<Workload> workloads, FieldErrors errors) {
    checkCovers(threshold.messageSizeBytes(), threshold.queuePairs(), workloads, errors);
    Settings settings = workloads.getFirst().settings();
    boolean noRateLimit = settings.rateLimitPerSecond() == null;
    FieldErrors field = errors.in(threshold.kind().field());
    field.addIf(
        threshold.kind() == Kind.MIN_MESSAGES_PER_SECOND && settings.allReduce(),
        "an AllReduce has no message rate. Use minBandwidth, which applies to its bus bandwidth.");
    field.addIf(
        threshold.kind().isLatency() && noRateLimit && settings.measure() == Measure.Bandwidth,
        "it matches nothing, since this test measures no latency. Move it to a test with measure"
            + " Latency.");
    field.addIf(
        !threshold.kind().isLatency() && noRateLimit && settings.measure() == Measure.Latency,
        "it matches nothing, since this test measures latency alone. Move it to a test with measure"
            + " Bandwidth.");
  }

  private static Rate parseMinBandwidth(String text) {
    Optional<String> meant = Figures.meantAsPercent(text);
    if (meant.isPresent()) {
      throw new IllegalArgumentException(
          "\"%s\" has no unit. Did you mean %s? Otherwise write %1$sGb/s (bits) or %1$sGB/s (bytes)."
              .formatted(text, meant.get()));
    }
    return Rate.parseBandwidth(text);
  }

  /**
   * The limits on errors and loss among a test's expectations. With no workloads it only parses.
   *
   * @param firstIndex that of the test's first workload in the plan
   */
  static List<PortLimit> portLimits(
      TestSpec test, List<Workload> workloads, int firstIndex, FieldErrors errors) {
    List<ExpectationSpec> expectations = requireNonNullElse(test.expect(), List.of());
    var portLimits = new ArrayList<PortLimit>();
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
      if (!workloads.isEmpty()) {
        checkCovers(bytes, spec.queuePairs(), workloads, here);
      }
      if (spec.maxErrors() != null) {
        portLimits.add(new PortLimit(PortLimit.Kind.ERRORS, (double) spec.maxErrors(), covered));
      }
      here.parse("maxLoss", spec.maxLoss(), ExpectationResolver::parseLoss)
          .ifPresent(
              share -> {
                if (!workloads.isEmpty()) {
                  checkLossIsSeen(workloads.getFirst().settings(), here.in("maxLoss"));
                }
                portLimits.add(new PortLimit(PortLimit.Kind.LOSS, share, covered));
              });
    }
    return List.copyOf(portLimits);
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
