package io.rdmabench.analysis.results;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.fabric.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The absolute marks that a workload is held to: the link's ceiling, and the user's expectations.
 */
public record WorkloadCriteria(Workload workload, List<SpecThreshold> limits, Fabric fabric) {
  /** What settings that can fill a link must reach, unless an expectation covers them. */
  public static final double MIN_SHARE_OF_CEILING = 0.85;

  private static final long LARGE_MESSAGE_BYTES = 64 * Sizes.KIB;

  /** More than 800 Gb/s keeps in flight over a 10 µs round trip. */
  private static final long AMPLE_BYTES_IN_FLIGHT = Sizes.MIB;

  private static final long AMPLE_BYTES_IN_ALL = 256 * Sizes.MIB;

  static WorkloadCriteria of(Plan plan, int position, Fabric fabric) {
    Workload workload = plan.workloads().get(position);
    return new WorkloadCriteria(
        workload,
        plan.testOf(position).thresholds().stream()
            .filter(limit -> limit.covers(workload))
            .toList(),
        fabric);
  }

  public boolean isLatency() {
    return workload.settings().measure() == Measure.Latency;
  }

  public @Nullable Ceiling ceilingOf(PortPair link) {
    return Ceiling.lower(
        fabric.port(link.client()).ceiling(), fabric.port(link.server()).ceiling());
  }

  /** The ceiling for the workload's figure, which in a bidirectional test is a sum. */
  public Optional<Double> ceilingGbps(PortPair link) {
    return Optional.ofNullable(ceilingOf(link))
        .map(ceiling -> ceiling.payloadGbps() * (workload.settings().bidirectional() ? 2 : 1));
  }

  public boolean canFillLink() {
    Settings settings = workload.settings();
    long bytesPerRound = workload.messageSizeBytes() * workload.queuePairs();
    int depth =
        Math.min(
            settings.txDepth(), requireNonNullElse(settings.outstandingReads(), Integer.MAX_VALUE));
    return settings.measure() == Measure.Bandwidth
        && settings.rateLimitPerSecond() == null
        && workload.messageSizeBytes() >= LARGE_MESSAGE_BYTES
        && workload.queuePairs() > 1
        && bytesPerRound * depth >= AMPLE_BYTES_IN_FLIGHT
        && (settings.iterations() == null
            || (double) bytesPerRound * settings.iterations() >= AMPLE_BYTES_IN_ALL);
  }

  /** Whether it could have filled its link, and did not. */
  boolean isShortOfCeiling(Outcome outcome, PortPair link) {
    return outcome instanceof Measurement measured
        && measured.bandwidthGbps() != null
        && canFillLink()
        && measured.bandwidthGbps().mean() < MIN_SHARE_OF_CEILING * ceilingGbps(link).orElse(0.0);
  }

  /** The worst value of the workload's figure that is still good enough on this link. */
  public Optional<Double> threshold(PortPair link) {
    if (limits.isEmpty()) {
      return canFillLink()
          ? ceilingGbps(link).map(gbps -> MIN_SHARE_OF_CEILING * gbps)
          : Optional.empty();
    }
    Stream<Double> marks = limits.stream().flatMap(limit -> markOnFigure(limit, link).stream());
    return isLatency() ? marks.min(naturalOrder()) : marks.max(naturalOrder());
  }

  public String format(double figure) {
    return isLatency() ? Figures.micros(figure) : Figures.gbps(figure);
  }

  public String label(PortPair link) {
    String client = fabric.port(link.client()).endpoint().label();
    return link.client().equals(link.server())
        ? client
        : client + " → " + fabric.port(link.server()).endpoint().label();
  }

  public Subject subject(PortPair link) {
    return Subject.pair(
            fabric.port(link.client()).endpoint(), fabric.port(link.server()).endpoint())
        .inTest(workload.test());
  }

  private Optional<Double> markOnFigure(SpecThreshold limit, PortPair link) {
    if (isLatency()) {
      return Optional.of(limit.value())
          .filter(_ -> limit.kind() == SpecThreshold.Kind.MAX_P50_MICROS);
    }
    return switch (limit.kind()) {
      case MIN_GBPS -> Optional.of(limit.value());
      case MIN_PERCENT_OF_CEILING -> ceilingGbps(link).map(gbps -> gbps * limit.value() / 100);
      case MIN_MESSAGES_PER_SECOND ->
          Optional.of(limit.value() * workload.messageSizeBytes() * 8e-9);
      case MAX_MEAN_MICROS, MAX_P50_MICROS, MAX_P99_MICROS -> Optional.empty();
    };
  }
}
