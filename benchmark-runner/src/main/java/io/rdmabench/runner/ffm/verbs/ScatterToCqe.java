package io.rdmabench.runner.ffm.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.function.LongSupplier;

/**
 * Turns mlx5's scatter to CQE off for GPU memory. With it the card delivers a small message inside
 * its completion, and the provider copies it to the buffer with the CPU, which on GPU memory
 * crashes the process. Plain verbs can turn it off only through an environment variable, which the
 * provider reads as it creates each queue pair.
 */
final class ScatterToCqe {
  private static final String VARIABLE = "MLX5_SCATTER_TO_CQE";
  private static final String ORIGINAL_VALUE = requireNonNullElse(System.getenv(VARIABLE), "1");

  private ScatterToCqe() {}

  /** Creates one queue pair at a time, so that those on host memory keep the original setting. */
  static synchronized long createQp(boolean onGpu, LongSupplier create) {
    if (!onGpu) {
      return create.getAsLong();
    }
    set("0");
    try {
      return create.getAsLong();
    } finally {
      set(ORIGINAL_VALUE);
    }
  }

  private static void set(String value) {
    try (var scope = new NativeScope()) {
      long name = scope.copyOf(VARIABLE.getBytes(UTF_8));
      Libc.LIBRARY.callChecked("setenv", name, scope.copyOf(value.getBytes(UTF_8)), 1);
    }
  }
}
