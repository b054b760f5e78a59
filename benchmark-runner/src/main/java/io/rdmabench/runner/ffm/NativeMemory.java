package io.rdmabench.runner.ffm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * Reads and writes native memory by address. One constant, unbounded segment lets the JIT drop
 * every check.
 */
public final class NativeMemory {
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final VarHandle BYTE = JAVA_BYTE.varHandle();

  private NativeMemory() {}

  public static long pointerAt(long address) {
    return ALL.get(ValueLayout.JAVA_LONG_UNALIGNED, address);
  }

  public static void setLong(long address, long value) {
    ALL.set(ValueLayout.JAVA_LONG_UNALIGNED, address, value);
  }

  public static int intAt(long address) {
    return ALL.get(ValueLayout.JAVA_INT_UNALIGNED, address);
  }

  public static String stringAt(long address) {
    return ALL.getString(address);
  }

  public static void read(long address, byte[] into, int length) {
    MemorySegment.copy(ALL, JAVA_BYTE, address, into, 0, length);
  }

  public static byte[] bytesAt(long address, long length) {
    return ALL.asSlice(address, length).toArray(JAVA_BYTE);
  }

  public static void write(long address, byte[] from, int length) {
    MemorySegment.copy(from, 0, ALL, JAVA_BYTE, address, length);
  }

  public static boolean areEqual(long address, long other, long length) {
    return MemorySegment.mismatch(ALL, address, address + length, ALL, other, other + length) < 0;
  }

  /** Reads a byte that a card may write at any time. */
  public static byte byteAcquire(long address) {
    return (byte) BYTE.getAcquire(ALL, address);
  }

  public static void setByteRelease(long address, byte value) {
    BYTE.setRelease(ALL, address, value);
  }
}
