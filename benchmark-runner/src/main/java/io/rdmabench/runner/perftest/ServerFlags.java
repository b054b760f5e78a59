package io.rdmabench.runner.perftest;

import org.jspecify.annotations.Nullable;

/**
 * The flags that change nothing in a perftest server's work, but that version 6.28 wants to be the
 * same at both ends.
 *
 * @param allSizes -a
 * @param endless --run_infinitely
 * @param durationSeconds -D
 * @param iterations -n
 * @param gigabits --report_gbits
 * @param inOrder --no_enhanced_reorder
 */
public record ServerFlags(
    boolean allSizes,
    boolean endless,
    @Nullable Integer durationSeconds,
    @Nullable Integer iterations,
    boolean gigabits,
    boolean inOrder) {
  public static final ServerFlags NONE = new ServerFlags(false, false, null, null, false, false);

  private static final int MIN_ITERATIONS = 5;

  /** Drops what perftest would refuse or override, so that its server can be started with them. */
  public ServerFlags {
    endless &= !allSizes;
    durationSeconds = allSizes ? null : durationSeconds;
    if (durationSeconds != null || (iterations != null && iterations < MIN_ITERATIONS)) {
      iterations = null;
    }
  }

  /** All but the size, each after a space. */
  String words() {
    return (durationSeconds == null ? "" : " -D " + durationSeconds)
        + (iterations == null ? "" : " -n " + iterations)
        + (endless ? " --run_infinitely" : "")
        + (gigabits ? " --report_gbits" : "")
        + (inOrder ? " --no_enhanced_reorder" : "");
  }
}
