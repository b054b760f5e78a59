package io.rdmabench.runner.ffm.verbs;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.runner.ffm.Libc;
import java.lang.foreign.Arena;
import java.util.function.LongSupplier;

/**
 * An mlx5 card delivers a small message inside its completion, and the provider then copies it to
 * the buffer with the CPU. On a GPU's memory that crashes the process. Plain verbs can turn it off
 * only through a variable, which the provider reads as it makes each queue pair.
 */
final class ScatterToCqe {
  private static final String VARIABLE = "MLX5_SCATTER_TO_CQE";
  private static final String ORIGINAL_VALUE = requireNonNullElse(System.getenv(VARIABLE), "1");

  private ScatterToCqe() {}

  /** Queue pairs are made one at a time, so that those on host memory keep the usual setting. */
  static synchronized long createQp(boolean onGpu, LongSupplier making) {
    if (!onGpu) {
      return making.getAsLong();
    }
    set("0");
    try {
      return making.getAsLong();
    } finally {
      set(ORIGINAL_VALUE);
    }
  }

  private static void set(String value) {
    try (Arena arena = Arena.ofConfined()) {
      Libc.LIBRARY.callChecked(
          "setenv", arena.allocateFrom(VARIABLE).address(), arena.allocateFrom(value).address(), 1);
    }
  }
}
