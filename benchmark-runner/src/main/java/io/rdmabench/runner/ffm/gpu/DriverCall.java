package io.rdmabench.runner.ffm.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rdmabench.runner.ffm.NativeLibrary;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.function.ObjIntConsumer;

/** A driver's function that timed loops call, and which is therefore looked up beforehand. */
record DriverCall(String name, MemorySegment function, ObjIntConsumer<String> onError) {
  /** A copy may block, so the call is not critical. Capturing errno would allocate. */
  private static final MethodHandle HANDLE =
      Linker.nativeLinker()
          .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  /** After an error, onError gets the function's name and result, and throws. */
  DriverCall(NativeLibrary library, String name, ObjIntConsumer<String> onError) {
    this(name, library.symbol(name), onError);
  }

  void run(long a, long b, long c) {
    int result;
    try {
      result = (int) HANDLE.invokeExact(function, a, b, c);
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
    if (result != 0) {
      onError.accept(name, result);
    }
  }
}
