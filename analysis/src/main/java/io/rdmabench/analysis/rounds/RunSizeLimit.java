package io.rdmabench.analysis.rounds;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import java.util.Optional;

/** Limits the measurements of one run, whose results share etcd with the rest of the cluster. */
public final class RunSizeLimit {
  public static final long MAX_MEASUREMENTS = 2_000_000;

  /** An upper bound on the size of a stored, compressed measurement. */
  public static final long BYTES_PER_MEASUREMENT = 256;

  private static final long MAX_COUNTED = 4 * MAX_MEASUREMENTS;

  private RunSizeLimit() {}

  public static Optional<Finding> refusal(PlannedRounds rounds) {
    Plan plan = rounds.plan();
    long measurements = rounds.measurementsUpTo(MAX_COUNTED);
    if (measurements <= MAX_MEASUREMENTS) {
      return Optional.empty();
    }
    long ring = 2L * rounds.participants().size() * rounds.rails().size() * plan.workloads().size();
    String smaller =
        ring <= MAX_MEASUREMENTS
            ? "A plain Ring over the same nodes and tests makes %,d.".formatted(ring)
            : "A plain Ring fits with %d combinations of size and queue pairs, and this has %d."
                .formatted(
                    MAX_MEASUREMENTS * plan.workloads().size() / ring, plan.workloads().size());
    String message =
        "The plan makes %,d%s measurements, about %d MiB when stored, and the limit is %,d (%d MiB)."
            .formatted(
                measurements,
                measurements == MAX_COUNTED ? " or more" : "",
                mebibytes(measurements),
                MAX_MEASUREMENTS,
                mebibytes(MAX_MEASUREMENTS));
    String remedy = smaller + " Or test fewer nodes at a time.";
    return Optional.of(Reason.PlanTooLarge.about(Subject.RUN, message, remedy));
  }

  private static long mebibytes(long measurements) {
    return measurements * BYTES_PER_MEASUREMENT / Sizes.MIB;
  }
}
