package io.rdmabench.analysis.plan;

import java.util.List;

/**
 * A pass mark that each port must meet over the whole of a test.
 *
 * @param limit a count of errors, or a fraction of the packets
 * @param workloads those that it covers, as indexes into the plan's workloads
 */
public record PortLimit(Kind kind, double limit, List<Integer> workloads) {
  /** What is counted. */
  public enum Kind {
    ERRORS("maxErrors"),
    LOSS("maxLoss");

    private final String field;

    Kind(String field) {
      this.field = field;
    }

    public String field() {
      return field;
    }
  }

  /** Whether a port that meets the other mark meets this one. */
  public boolean isImpliedBy(PortLimit other) {
    return other.kind == kind && other.limit <= limit;
  }
}
