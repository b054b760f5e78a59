package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** Prints each figure of a benchmark beside its limit, and fails at the end if one was missed. */
final class Targets {
  /** For ten times the nodes: between tenfold and a hundredfold, and much nearer to ten. */
  static final double MAX_GROWTH = 15;

  private final List<String> missed = new ArrayList<>();

  void under(String what, double figure, double limit) {
    System.out.printf(
        "%-6s %-52s %7.1f  (under %.0f)%n", figure < limit ? "met" : "MISSED", what, figure, limit);
    if (figure >= limit) {
      missed.add(what);
    }
  }

  void assertMet() {
    assertThat(missed).as("targets missed").isEmpty();
  }
}
