package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads /dev/kmsg without blocking, which Java's file API cannot do. */
public record KmsgReader(int descriptor) {
  private static final int MAX_RECORD_BYTES = 8192;

  /** Ends a drain even while a driver floods the log. */
  private static final int MAX_RECORDS_PER_DRAIN = 100_000;

  /** Opens the log at its oldest record, if this process may read it. */
  public static Optional<KmsgReader> open(String path) {
    int descriptor = Libc.open(path, 0);
    return descriptor < 0 ? Optional.empty() : Optional.of(new KmsgReader(descriptor));
  }

  /** Returns the records since the last call. */
  public List<String> drain() {
    var records = new ArrayList<String>();
    try (var scope = new NativeScope()) {
      long buffer = scope.allocate(MAX_RECORD_BYTES);
      for (int tries = 0; tries < MAX_RECORDS_PER_DRAIN; tries++) {
        int length = (int) Libc.LIBRARY.call("read", descriptor, buffer, MAX_RECORD_BYTES);
        if (length > 0) {
          records.add(new String(NativeMemory.bytesAt(buffer, length), UTF_8));
        } else if (length == 0 || Downcalls.errno() != Errno.EPIPE) {
          // EPIPE says only that records were overwritten before they were read.
          break;
        }
      }
    }
    return records;
  }

  public void close() {
    var _ = Libc.LIBRARY.call("close", descriptor);
  }
}
