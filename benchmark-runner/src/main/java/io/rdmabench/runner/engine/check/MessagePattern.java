package io.rdmabench.runner.engine.check;

import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The bytes of checked messages. They repeat after {@link CheckedLayout#LINES} lines, and no two
 * lines have the same byte in the same column. So two messages that start at different lines differ
 * in every byte, however short they are. No byte is zero, which is what a fresh slot holds.
 */
final class MessagePattern {
  private static final int LINES = CheckedLayout.LINES;
  private static final int LINE_BYTES = CheckedLayout.LINE_BYTES;
  private static final int PERIOD_BYTES = CheckedLayout.PERIOD_BYTES;

  /** Keeps neighbouring queue pairs, which are at about the same message, on different lines. */
  private static final int LINES_BETWEEN_STREAMS = 97;

  private final byte[] period = new byte[PERIOD_BYTES];

  /** Two periods in native memory, so that a whole one follows each line. */
  private final long twoPeriods;

  MessagePattern(NativeScope scope, long seed) {
    var random = new Random(seed);
    var values = new ArrayList<>(IntStream.rangeClosed(1, 255).boxed().toList());
    for (int column = 0; column < LINE_BYTES; column++) {
      Collections.shuffle(values, random);
      for (int line = 0; line < LINES; line++) {
        period[line * LINE_BYTES + column] = values.get(line).byteValue();
      }
    }
    twoPeriods = scope.allocate(2L * PERIOD_BYTES);
    NativeMemory.write(twoPeriods, period, PERIOD_BYTES);
    NativeMemory.write(twoPeriods + PERIOD_BYTES, period, PERIOD_BYTES);
  }

  /** The line at which a message starts. A stream is one direction of a queue pair. */
  static int lineOf(int stream, long message) {
    return Math.floorMod(message + (long) stream * LINES_BETWEEN_STREAMS, LINES);
  }

  static int streamOf(int queuePair, boolean toClient) {
    return 2 * queuePair + (toClient ? 1 : 0);
  }

  void fill(MessageBuffer buffer, long bytes) {
    for (long offset = 0; offset < bytes; offset += PERIOD_BYTES) {
      buffer.write(offset, period, (int) Math.min(PERIOD_BYTES, bytes - offset));
    }
  }

  /** Whether the host memory at this address holds the pattern from this line on. */
  boolean isAt(long address, long bytes, int line) {
    long expected = twoPeriods + (long) line * LINE_BYTES;
    for (long done = 0; done < bytes; done += PERIOD_BYTES) {
      long count = Math.min(PERIOD_BYTES, bytes - done);
      if (!NativeMemory.areEqual(address + done, expected, count)) {
        return false;
      }
    }
    return true;
  }

  byte byteAt(int line, long offset) {
    return period[(int) (((long) line * LINE_BYTES + offset) % PERIOD_BYTES)];
  }
}
