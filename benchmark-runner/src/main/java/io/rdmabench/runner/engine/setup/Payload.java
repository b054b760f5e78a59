package io.rdmabench.runner.engine.setup;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.ffm.verbs.SendWr;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;

/**
 * Fills and verifies the buffer, outside the timed pass. The sinks are cleared just before that
 * pass, so whatever they hold afterwards was moved by the timed traffic.
 */
public final class Payload {
  public static final String LOSS_REMEDY =
      "This transport does not send again. Look for a switch with a smaller MTU, or heavy loss. On"
          + " RoCE, look for a filter on UDP port 4791 too.";

  /**
   * The length of the repeating pattern. It is prime, so that data which lands a whole number of
   * packets or pages away does not match.
   */
  private static final int BLOCK_BYTES = 65521;

  private final MessageBuffer buffer;
  private final EndpointTask task;
  private final byte[] block;
  private final long messageBytes;

  public Payload(VerbsConnection connection, EndpointTask task) {
    this(connection.local().buffer(), connection.payloadSeed(), task);
  }

  public Payload(MessageBuffer buffer, long seed, EndpointTask task) {
    this.buffer = buffer;
    this.task = task;
    messageBytes = task.workload().messageSizeBytes();
    block = new byte[(int) Math.min(BLOCK_BYTES, messageBytes)];
    new SplittableRandom(seed).nextBytes(block);
    for (int i = 0; i < block.length; i++) {
      // Zero is reserved to mean that nothing arrived.
      block[i] = block[i] == 0 ? 1 : block[i];
    }
  }

  public static String corruptionRemedy(EndpointTask task) {
    return (task.self().node().equals(task.peer().node())
            ? "Take the node out of service."
            : "Take both nodes out of service and test each against another.")
        + " Suspect the card, its PCIe link or the memory: the wire has checksums of its own.";
  }

  public void fillSources() {
    if (task.forPeer().hasSink()) {
      fill(block, task::sourceOffset);
    }
  }

  public void clearSinks() {
    if (task.hasSink()) {
      fill(new byte[block.length], slot -> task.sinkOffset(slot) + task.workload().headerBytes());
    }
  }

  /** Verifies one slot of the sink, given how many messages were sent to it. */
  public void verify(int slot, long messages) {
    if (messages == 0) {
      return;
    } else if (task.settings().operation().isAtomic()) {
      verifyAtomic(slot, messages);
      return;
    }
    // A write ping-pong overwrites the last byte with its sequence number.
    long length =
        task.settings().pingPongs() && !task.postsReceives() ? messageBytes - 1 : messageBytes;
    byte[] found = new byte[block.length];
    for (long offset = 0; offset < length; offset += block.length) {
      int count = (int) Math.min(block.length, length - offset);
      buffer.read(task.sinkOffset(slot) + task.workload().headerBytes() + offset, found, count);
      int wrong = Arrays.mismatch(block, 0, count, found, 0, count);
      if (wrong >= 0) {
        throw mismatch(offset + wrong, block[wrong], found[wrong]);
      }
    }
  }

  private void verifyAtomic(int slot, long operations) {
    byte[] bytes = new byte[Long.BYTES];
    buffer.read(task.sinkOffset(slot), bytes, bytes.length);
    long found = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getLong();
    long expected =
        task.settings().operation() == Operation.FetchAdd ? operations : SendWr.SWAP_VALUE;
    // Some cards count in network byte order.
    if (found != expected && Long.reverseBytes(found) != expected) {
      throw new MeasurementException(
          Cause.PayloadCorrupt,
          "After %d atomics their target holds %d, not %d.".formatted(operations, found, expected),
          corruptionRemedy(task));
    }
  }

  private MeasurementException mismatch(long offset, byte expected, byte found) {
    if (found == 0 && !task.settings().transport().reliable()) {
      return new MeasurementException(
          Cause.Unreachable,
          "No message arrived whole: byte %d of %d never came.".formatted(offset, messageBytes),
          LOSS_REMEDY);
    }
    return new MeasurementException(
        Cause.PayloadCorrupt,
        "Byte %d of a %s message is 0x%02x, and 0x%02x was sent."
            .formatted(offset, Sizes.format(messageBytes), found, expected),
        corruptionRemedy(task));
  }

  private void fill(byte[] pattern, IntToLongFunction offsetOfSlot) {
    for (int slot = 0; slot < task.workload().slots(); slot++) {
      for (long offset = 0; offset < messageBytes; offset += pattern.length) {
        buffer.write(
            offsetOfSlot.applyAsLong(slot) + offset,
            pattern,
            (int) Math.min(pattern.length, messageBytes - offset));
      }
    }
  }
}
