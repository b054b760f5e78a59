package io.rdmabench.runner.perftest;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.workload.Workload;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * perftest's {@code struct perftest_parameters_negotiate}, as version 6.28 has it on a 64-bit host.
 * That server exits unless the client's fields equal its own, and the client must send first.
 */
final class Negotiation {
  private static final int BYTES = 320;

  /** Where {@code ibv_device_attr.max_qp_rd_atom} is. The server limits its reads to it. */
  private static final int MAX_READS_OFFSET = 224;

  /** It is sent in the host's byte order, and this is large in either. */
  private static final int NO_LIMIT = 0x01010101;

  private static final int DEFAULT_SECONDS = 5;
  private static final int DEFAULT_ITERATIONS = 1000;
  private static final int DEFAULT_WRITE_ITERATIONS = 5000;

  private Negotiation() {}

  /**
   * A field in network byte order, and the flag that sets it. Its value is an enum's, or a count.
   */
  private record Field(int offset, int bytes, String flag, long value) {
    void write(ByteBuffer message) {
      if (bytes == Long.BYTES) {
        message.putLong(offset, value);
      } else {
        message.putInt(offset, (int) value);
      }
    }

    boolean differsIn(ByteBuffer message) {
      return value != (bytes == Long.BYTES ? message.getLong(offset) : message.getInt(offset));
    }
  }

  /** Sends what a client with the server's command line would, and checks the server's own. */
  static void exchange(PerftestSocket socket, PerftestServer server) {
    List<Field> fields = fields(server.task().workload(), server.flags());
    ByteBuffer ours = ByteBuffer.allocate(BYTES).putInt(MAX_READS_OFFSET, NO_LIMIT);
    fields.forEach(field -> field.write(ours));
    ByteBuffer theirs = ByteBuffer.wrap(socket.exchange(ours.array()));
    List<String> differing =
        fields.stream()
            .filter(field -> field.differsIn(theirs))
            .map(Field::flag)
            .distinct()
            .toList();
    if (!differing.isEmpty()) {
      throw server.mismatch(
          "is of version 6.28, which wants the same flags at both ends, and it differs in %s"
              .formatted(String.join(", ", differing)));
    }
  }

  private static List<Field> fields(Workload workload, ServerFlags flags) {
    boolean reads = workload.settings().operation() == Operation.Read;
    boolean timed = flags.durationSeconds() != null;
    int iterations =
        requireNonNullElse(
            flags.iterations(), reads ? DEFAULT_ITERATIONS : DEFAULT_WRITE_ITERATIONS);
    int method = flags.endless() ? 2 : flags.allSizes() ? 1 : 0;
    return List.of(
        new Field(0, 4, "-a or --run_infinitely", method),
        new Field(4, 4, "-c", 0),
        new Field(8, 4, "the program", reads ? 4 : 2),
        new Field(12, 4, "the program", 1),
        new Field(16, 4, "-A", 0),
        new Field(20, 4, "-D or -n", timed ? 1 : 0),
        new Field(24, 4, "--report_gbits", flags.gigabits() ? 0 : 1),
        new Field(32, 8, "-s", workload.messageSizeBytes()),
        new Field(40, 8, "-D or -n", timed ? 0 : iterations),
        new Field(48, 4, "--aes_xts", 0),
        new Field(52, 4, "-q", workload.queuePairs()),
        new Field(56, 4, "-D or -n", requireNonNullElse(flags.durationSeconds(), DEFAULT_SECONDS)),
        new Field(60, 4, "-z", 0),
        new Field(64, 4, "--write_with_imm", 0),
        new Field(68, 4, "--no_enhanced_reorder", flags.inOrder() ? 1 : 0),
        new Field(72, 4, "--sig_offload", 0));
  }
}
