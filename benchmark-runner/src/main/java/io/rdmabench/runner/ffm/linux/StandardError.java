package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Captures what a C library prints, where it gives its reasons in no other way. */
public final class StandardError {
  private static final int DESCRIPTOR = 2;

  private StandardError() {}

  /**
   * Returns what the process writes to standard error during a short action. That includes other
   * threads' lines, so call it only while the process is otherwise quiet.
   */
  public static synchronized String during(Runnable action) {
    try (var scope = new NativeScope()) {
      int capture =
          (int) Libc.LIBRARY.call("memfd_create", scope.copyOf("stderr".getBytes(UTF_8)), 0);
      int original = (int) Libc.LIBRARY.call("dup", DESCRIPTOR);
      scope.onClose(() -> Libc.LIBRARY.call("close", capture));
      scope.onClose(() -> Libc.LIBRARY.call("close", original));
      if (capture < 0 || original < 0) {
        return "";
      }
      scope.onClose(() -> Libc.LIBRARY.call("dup2", original, DESCRIPTOR));
      Libc.LIBRARY.call("dup2", capture, DESCRIPTOR);
      action.run();
      return new String(Files.readAllBytes(Path.of("/proc/self/fd/" + capture)), UTF_8);
    } catch (IOException | MeasurementException cannotCapture) {
      return "";
    }
  }
}
