package io.rdmabench.runner.ffm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.ValueLayout;

/**
 * A member of a C struct. It is a record so that the JIT folds a constant one away. The data path
 * takes its address with {@link #addressIn} and goes to {@link Memory} itself: {@link #get} and
 * {@link #set} serve every width, and the JIT would inline only the width that the set-up used
 * most.
 */
record Field(String name, int offset, int sizeBytes) {
  /** Reads an unsigned integer or a pointer. */
  long get(long struct) {
    long at = struct + offset;
    if (sizeBytes == Long.BYTES) {
      return Memory.pointerAt(at);
    } else if (sizeBytes == Integer.BYTES) {
      return Integer.toUnsignedLong(Memory.intAt(at));
    }
    return sizeBytes == Short.BYTES
        ? Short.toUnsignedLong(Memory.ALL.get(ValueLayout.JAVA_SHORT_UNALIGNED, at))
        : Byte.toUnsignedLong(Memory.ALL.get(JAVA_BYTE, at));
  }

  int getInt(long struct) {
    return (int) get(struct);
  }

  void set(long struct, long value) {
    long at = struct + offset;
    if (sizeBytes == Long.BYTES) {
      Memory.setLong(at, value);
    } else if (sizeBytes == Integer.BYTES) {
      Memory.ALL.set(ValueLayout.JAVA_INT_UNALIGNED, at, (int) value);
    } else if (sizeBytes == Short.BYTES) {
      Memory.ALL.set(ValueLayout.JAVA_SHORT_UNALIGNED, at, (short) value);
    } else {
      Memory.ALL.set(JAVA_BYTE, at, (byte) value);
    }
  }

  /** The address of this member. */
  long addressIn(long struct) {
    return struct + offset;
  }
}
