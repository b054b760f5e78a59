package io.rdmabench.runner.ffm;

import io.rdmabench.crds.units.Sizes;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Owns native memory and resources, and releases them in reverse order. Only the thread that
 * created it may use it.
 */
public final class NativeScope implements AutoCloseable {
  // Allocate whole cache lines, so that two worker threads never write to the same one.
  private static final long ALIGNMENT_BYTES = 64;

  private final Arena arena = Arena.ofConfined();
  private final Deque<Runnable> releases = new ArrayDeque<>();

  /** Returns the address of zeroed memory. */
  public long allocate(long bytes) {
    return arena.allocate(Sizes.roundUp(bytes, ALIGNMENT_BYTES), ALIGNMENT_BYTES).address();
  }

  /** Returns the address of a copy of these bytes, with a NUL after them. */
  public long copyOf(byte[] bytes) {
    long address = allocate(bytes.length + 1L);
    NativeMemory.write(address, bytes, bytes.length);
    return address;
  }

  /** Calls a C function that creates a resource, and calls its destructor when the scope closes. */
  public long create(
      NativeLibrary library, String destructor, String constructor, long... arguments) {
    long resource = library.callForPointer(constructor, arguments);
    onClose(() -> library.call(destructor, resource));
    return resource;
  }

  public void onClose(Runnable release) {
    releases.push(release);
  }

  @Override
  public void close() {
    try (arena) {
      releases.forEach(Runnable::run);
    }
  }
}
