package io.rdmabench.runner.ffm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.ValueLayout;

/**
 * A member of a C struct. It is a record so that the JIT folds a constant one away. The data path
 * takes its address with {@link #addressIn} and uses {@link NativeMemory} directly: {@link #get}
 * and {@link #set} serve every width, and the JIT would inline only the width that the set-up used
 * most.
 */
public record StructField(String name, int offset, int sizeBytes) {
  /** Reads an unsigned integer or a pointer. */
  public long get(long struct) {
    long at = struct + offset;
    if (sizeBytes == Long.BYTES) {
      return NativeMemory.pointerAt(at);
    } else if (sizeBytes == Integer.BYTES) {
      return Integer.toUnsignedLong(NativeMemory.intAt(at));
    }
    return sizeBytes == Short.BYTES
        ? Short.toUnsignedLong(NativeMemory.ALL.get(ValueLayout.JAVA_SHORT_UNALIGNED, at))
        : Byte.toUnsignedLong(NativeMemory.ALL.get(JAVA_BYTE, at));
  }

  public int getInt(long struct) {
    return (int) get(struct);
  }

  public void set(long struct, long value) {
    long at = struct + offset;
    if (sizeBytes == Long.BYTES) {
      NativeMemory.setLong(at, value);
    } else if (sizeBytes == Integer.BYTES) {
      NativeMemory.ALL.set(ValueLayout.JAVA_INT_UNALIGNED, at, (int) value);
    } else if (sizeBytes == Short.BYTES) {
      NativeMemory.ALL.set(ValueLayout.JAVA_SHORT_UNALIGNED, at, (short) value);
    } else {
      NativeMemory.ALL.set(JAVA_BYTE, at, (byte) value);
    }
  }

  public long addressIn(long struct) {
    return struct + offset;
  }
}
