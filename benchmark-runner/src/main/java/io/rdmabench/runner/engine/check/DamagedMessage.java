package io.rdmabench.runner.engine.check;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.ffm.NativeMemory;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Works out what is wrong with a message that failed its check.
 *
 * @param offset where its slot lies in the buffer
 * @param line the line of the pattern at which it should start
 */
record DamagedMessage(
    EndpointTask task, MessagePattern pattern, HostView view, long offset, int line) {

  /** Fewer wrong bytes may be those of another message by chance. */
  private static final int MIN_BYTES_TO_RECOGNISE = 8;

  /** The message is counted from 0 on its queue pair, and the intact ones on all. */
  MeasurementException failure(int queuePair, long message, long intact) {
    return corrupt(
        task,
        "Message %,d on queue pair %d of %d, %s, was wrong after %,d intact ones: %s."
            .formatted(
                message + 1,
                queuePair + 1,
                task.workload().queuePairs(),
                way(task),
                intact,
                what()));
  }

  static MeasurementException missing(EndpointTask task, long arrived, long sent) {
    return corrupt(
        task,
        "%,d messages were sent %s and acknowledged, but %,d arrived."
            .formatted(sent, way(task), arrived));
  }

  static MeasurementException wrongLength(EndpointTask task, long bytes, long due) {
    return corrupt(
        task, "A message of %d bytes came %s where %d were due.".formatted(bytes, way(task), due));
  }

  private static String way(EndpointTask task) {
    return "from %s to %s".formatted(task.peer().label(), task.self().label());
  }

  private static MeasurementException corrupt(EndpointTask task, String message) {
    return new MeasurementException(
        Problem.Cause.PayloadCorrupt, message, Payload.corruptionRemedy(task), true);
  }

  private String what() {
    long size = task.workload().messageSizeBytes();
    long first = -1;
    long last = -1;
    long wrong = 0;
    byte[] head = {};
    boolean zeros = true;
    for (long done = 0; done < size; done += SinkRings.PART_BYTES) {
      long count = Math.min(SinkRings.PART_BYTES, size - done);
      byte[] part = NativeMemory.bytesAt(view.addressOf(offset + done, count), count);
      for (int i = 0; i < count; i++) {
        if (part[i] != pattern.byteAt(line, done + i)) {
          if (wrong++ == 0) {
            first = done + i;
            head = Arrays.copyOfRange(part, i, (int) Math.min(count, i + 64));
          }
          last = done + i;
          zeros &= part[i] == 0;
        }
      }
    }
    if (wrong == 0) {
      return "it is right when read again, so it landed after its completion or the memory is"
          + " unstable";
    }
    String example = "0x%02x where 0x%02x was sent".formatted(head[0], pattern.byteAt(line, first));
    if (wrong == 1) {
      return "byte %d of its %s is %s".formatted(first, Sizes.format(size), example);
    }
    String which =
        wrong == size
            ? "all of its " + Sizes.format(size)
            : "%d bytes of its %s, from byte %d to %d,"
                .formatted(wrong, Sizes.format(size), first, last);
    byte[] start = Arrays.copyOf(head, (int) Math.min(head.length, wrong));
    return which
        + (zeros
            ? " are zero"
            : origin(start, first).orElse(" differ, and the first is " + example));
  }

  /** Says where wrong bytes belong, if they are a piece of the pattern. */
  private Optional<String> origin(byte[] found, long at) {
    if (found.length < MIN_BYTES_TO_RECOGNISE) {
      return Optional.empty();
    }
    int depth = new CheckedLayout(task.workload()).depth();
    for (int shift = 1; shift < CheckedLayout.LINES; shift++) {
      int other = line + shift;
      if (IntStream.range(0, found.length)
          .allMatch(i -> found[i] == pattern.byteAt(other, at + i))) {
        int back = CheckedLayout.LINES - shift;
        return Optional.of(
            back == depth
                ? " never arrived, and the slot still holds an earlier message"
                : back == 1
                    ? " are those of the message before it"
                    : shift == 1 ? " are those of the message after it" : " belong elsewhere");
      }
    }
    return Optional.empty();
  }
}
