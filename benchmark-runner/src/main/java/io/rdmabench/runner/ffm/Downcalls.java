package io.rdmabench.runner.ffm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The two method handles that call C. On x86-64 and AArch64 the first six integer or pointer
 * arguments travel in registers, and a function ignores those that it does not declare. So two
 * handles serve every function, and start-up does not pay for linking fifty.
 */
public final class Downcalls {
  static final int MAX_ARGUMENTS = 6;

  private static final MethodHandle CRITICAL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.critical(false));
  private static final MethodHandle WITH_ERRNO =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));
  private static final ThreadLocal<MemorySegment> CALL_STATE =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));
  private static final long ERRNO_OFFSET =
      Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));

  private Downcalls() {}

  /** Calls a data-path function, which must not block: no thread-state transition, no errno. */
  public static int critical(MemorySegment function, long a, long b, long c) {
    try {
      return (int) CRITICAL.invokeExact(function, a, b, c);
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  public static long withErrno(
      MemorySegment function, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) WITH_ERRNO.invokeExact(function, CALL_STATE.get(), a, b, c, d, e, f);
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** Returns the errno of this thread's last {@link #withErrno} call. */
  public static int errno() {
    return CALL_STATE.get().get(JAVA_INT, ERRNO_OFFSET);
  }
}
