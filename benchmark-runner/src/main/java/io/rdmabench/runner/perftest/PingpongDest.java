package io.rdmabench.runner.perftest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * perftest's {@code struct pingpong_dest}, which describes one queue pair to the peer: hexadecimal
 * fields of fixed width, separated by colons and ended by a zero byte. perftest's ctx_hand_shake
 * also uses it as a barrier.
 *
 * @param gid absent on InfiniBand, unless perftest was given -x
 */
record PingpongDest(
    int lid,
    int outstandingReads,
    QueuePair.QpAddress qp,
    int rkey,
    long vaddr,
    @Nullable String gid) {
  static final int BYTES_WITHOUT_GID = 59;
  static final int BYTES_WITH_GID = 108;

  private static final HexFormat GID_FORMAT = HexFormat.ofDelimiter(":");

  /** The last field is the number of a shared receive queue (srqn), which RC does not use. */
  private static final Pattern FORMAT =
      Pattern.compile(
          "(H{4}):(H{4}):(H{6}):(H{6}):(H{8}):(H{16}):(?:H{8}|(H{2}(?::H{2}){15}):H{8}:)\0"
              .replace("H", "[0-9a-f]"));

  static Optional<PingpongDest> parse(byte[] message) {
    Matcher fields = FORMAT.matcher(new String(message, US_ASCII));
    if (!fields.matches()) {
      return Optional.empty();
    }
    IntUnaryOperator number = field -> HexFormat.fromHexDigits(fields.group(field));
    return Optional.of(
        new PingpongDest(
            number.applyAsInt(1),
            number.applyAsInt(2),
            new QueuePair.QpAddress(number.applyAsInt(3), number.applyAsInt(4)),
            number.applyAsInt(5),
            HexFormat.fromHexDigitsToLong(fields.group(6)),
            fields.group(7) == null ? null : IpAddress.text(GID_FORMAT.parseHex(fields.group(7)))));
  }

  byte[] toBytes() {
    String tail =
        gid == null
            ? "00000000"
            : GID_FORMAT.formatHex(new Gid(0, Gid.Type.RoceV2, gid).bytes()) + ":00000000:";
    return "%04x:%04x:%06x:%06x:%08x:%016x:%s\0"
        .formatted(lid, outstandingReads, qp.qpNum(), qp.psn(), rkey, vaddr, tail)
        .getBytes(US_ASCII);
  }
}
