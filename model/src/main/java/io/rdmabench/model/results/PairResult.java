package io.rdmabench.model.results;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table: the result of one pair in one workload, with one value and one grade.
 *
 * @param metric the metric that the workload is graded on
 * @param samples all readings of the pair, the earliest first
 * @param sample the reading that is graded and shown
 * @param group absent if the pair has no reference
 */
public record PairResult(
    WorkloadId workload,
    Metric metric,
    List<Sample> samples,
    Sample sample,
    Grade grade,
    @Nullable PeerGroup group) {

  public static final Comparator<PairResult> WORST_FIRST =
      comparing(PairResult::grade).reversed().thenComparingDouble(PairResult::score);

  /**
   * An ungraded row. Its sample is a failure if there is one, and otherwise the best reading, so
   * that a good retest replaces a slow first reading.
   */
  static PairResult of(WorkloadId workload, Metric metric, List<Sample> samples) {
    Sample best =
        samples.stream()
            .filter(Sample::isEvidence)
            .max(
                comparingDouble(
                    sample ->
                        sample.problem() != null
                            ? Double.POSITIVE_INFINITY
                            : metric.score(sample.value(metric), 1)))
            .orElse(samples.getFirst());
    Grade grade =
        switch (best.validity()) {
          case BUSY -> Grade.Busy;
          case INVALID -> Grade.Invalid;
          case VALID, DISTURBED ->
              best.problem() == null
                  ? Grade.Ungraded
                  : best.isEvidence() ? Grade.Failed : Grade.NotMeasured;
        };
    return new PairResult(workload, metric, samples, best, grade, null);
  }

  public Endpoint client() {
    return sample.client();
  }

  public Endpoint server() {
    return sample.server();
  }

  public PortPair pair() {
    return sample.pair();
  }

  public String label() {
    return sample.label();
  }

  /** The pair as the subject of a finding. */
  public Subject subject() {
    return Subject.pair(client(), server()).inTest(workload.test());
  }

  public Sample first() {
    return samples.getFirst();
  }

  /** Whether the pattern called for this pair. Any other was measured only as a retest. */
  public boolean isPlanned() {
    return !first().retest();
  }

  /** Whether the pattern called for it, and that first reading has a usable value. */
  public boolean hasPlannedValue() {
    return isPlanned() && first().isEvidence() && first().problem() == null;
  }

  /** Whether it is the usual kind of row: one reading, with no problem. */
  boolean isSingleValue() {
    return samples.size() == 1 && sample.problem() == null;
  }

  /** Whether any reading met foreign traffic. Only the judge's own table knows. */
  public boolean isDisturbed() {
    return samples.stream().anyMatch(each -> each.validity() == Sample.Validity.DISTURBED);
  }

  /** Whether a retest gave a usable reading, even if another reading is shown. */
  public boolean isRetested() {
    return samples.stream().anyMatch(each -> each.retest() && each.isEvidence());
  }

  /** Whether it has a value that statistics and comparisons may use. */
  public boolean hasValue() {
    return sample.problem() == null && grade != Grade.Busy && grade != Grade.Invalid;
  }

  /** Throws if its sample has a problem. */
  public double value() {
    return sample.value(metric);
  }

  /** 1 at its reference or if it has none, below 1 if it is worse, and 0 if it has no value. */
  public double score() {
    return !hasValue() ? 0 : group == null ? 1 : metric.score(value(), group.reference());
  }

  /** The grade of a row that passes: Ok within half the tolerance, and otherwise Tolerated. */
  public Grade gradeWithin(double tolerance) {
    return score() < metric.minScore(tolerance / 2) ? Grade.Tolerated : Grade.Ok;
  }

  public PairResult with(Grade newer) {
    return with(newer, group);
  }

  public PairResult with(Grade newer, @Nullable PeerGroup peers) {
    return new PairResult(workload, metric, samples, sample, newer, peers);
  }

  /** The same row, graded on another of its samples. */
  public PairResult showing(Sample other) {
    return new PairResult(workload, metric, samples, other, grade, group);
  }

  /** The same row with one more reading, at this place among its samples. */
  public PairResult withSample(int index, Sample more) {
    var all = new ArrayList<>(samples);
    all.add(index, more);
    return new PairResult(workload, metric, List.copyOf(all), sample, grade, group);
  }

  /** RC where its first reading has no settings, as for storage or a failure. */
  public Transport transport() {
    Settings settings = first().settings();
    return settings == null ? Transport.RC : settings.transport();
  }

  /** The label of its workload, in its transport's words. */
  public String workloadLabel() {
    return workload.isStorage()
        ? workload.label()
        : Workload.label(
            workload.test(), workload.messageSizeBytes(), workload.queuePairs(), transport());
  }
}
