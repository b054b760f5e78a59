package io.rdmabench.runner.ffm;

import io.rdmabench.runner.MeasurementException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A shared library, loaded and searched lazily so that a feature needs only what it calls. */
public final class NativeLibrary {
  private final String soname;
  private final String remedy;
  private final Map<String, MemorySegment> symbols = new ConcurrentHashMap<>();
  private @Nullable SymbolLookup lookup;

  /** Names a library. The remedy is reported if it is missing or too old. */
  public NativeLibrary(String soname, String remedy) {
    this.soname = soname;
    this.remedy = remedy;
  }

  /** Calls a function. If it returns an int, cast the result: the upper half is undefined. */
  public long call(String function, long... arguments) {
    long[] all = Arrays.copyOf(arguments, Downcalls.MAX_ARGUMENTS);
    return Downcalls.withErrno(symbol(function), all[0], all[1], all[2], all[3], all[4], all[5]);
  }

  /** Calls a function that returns a pointer, or null with errno set. */
  public long callForPointer(String function, long... arguments) {
    long pointer = call(function, arguments);
    if (pointer == 0) {
      throw Errno.failure(function, Downcalls.errno());
    }
    return pointer;
  }

  /** Calls a function that returns 0, an error number, or -1 with errno set. Throws unless 0. */
  public void callChecked(String function, long... arguments) {
    int result = (int) call(function, arguments);
    if (result != 0) {
      throw Errno.failure(function, result == -1 ? Downcalls.errno() : Math.abs(result));
    }
  }

  /** Calls a function of the form {@code int f(int code, const char **text)}. */
  public String errorText(String function, int code) {
    try (var scope = new NativeScope()) {
      long text = scope.allocate(Long.BYTES);
      boolean known = (int) call(function, code, text) == 0;
      return known ? NativeMemory.stringAt(NativeMemory.pointerAt(text)) : "unknown error";
    }
  }

  public MemorySegment symbol(String name) {
    return symbols.computeIfAbsent(name, this::find);
  }

  private synchronized MemorySegment find(String name) {
    try {
      if (lookup == null) {
        lookup = SymbolLookup.libraryLookup(soname, Arena.global());
      }
    } catch (IllegalArgumentException e) {
      throw MeasurementException.setup(soname + " could not be loaded.", remedy);
    }
    Optional<MemorySegment> symbol = lookup.find(name);
    if (symbol.isEmpty()) {
      throw MeasurementException.setup(
          "%s is too old: it lacks %s.".formatted(soname, name), remedy);
    }
    return symbol.get();
  }
}
