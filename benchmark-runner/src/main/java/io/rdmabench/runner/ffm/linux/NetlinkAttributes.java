package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.stream.Stream;

/** A sequence of netlink attributes. A truncated or undersized one counts as absent. */
record NetlinkAttributes(ByteBuffer bytes) {
  private static final int HEADER_BYTES = 4;

  /** The top two bits of a type are flags. */
  private static final int TYPE_MASK = 0x3fff;

  static int aligned(int length) {
    return (length + 3) & ~3;
  }

  static byte[] encode(int type, byte[] value) {
    return ByteBuffer.allocate(aligned(HEADER_BYTES + value.length))
        .order(ByteOrder.nativeOrder())
        .putShort((short) (HEADER_BYTES + value.length))
        .putShort((short) type)
        .put(value)
        .array();
  }

  static byte[] encode(int type, int value) {
    return encode(
        type,
        ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder()).putInt(value).array());
  }

  Stream<NetlinkAttributes> nested(int type) {
    return values(type).map(NetlinkAttributes::new);
  }

  Optional<String> text(int type) {
    return values(type).findFirst().map(value -> UTF_8.decode(value).toString().split("\0", 2)[0]);
  }

  /** Reads an unsigned number of 1, 2, 4 or 8 bytes. */
  Optional<Long> number(int type) {
    ByteBuffer value = values(type).findFirst().orElse(ByteBuffer.allocate(0));
    return switch (value.limit()) {
      case Byte.BYTES -> Optional.of(Byte.toUnsignedLong(value.get(0)));
      case Short.BYTES -> Optional.of(Short.toUnsignedLong(value.getShort(0)));
      case Integer.BYTES -> Optional.of(Integer.toUnsignedLong(value.getInt(0)));
      case Long.BYTES -> Optional.of(value.getLong(0));
      default -> Optional.empty();
    };
  }

  Stream<ByteBuffer> values(int type) {
    Stream.Builder<ByteBuffer> found = Stream.builder();
    for (int at = 0; at + HEADER_BYTES <= bytes.limit(); ) {
      int length = Short.toUnsignedInt(bytes.getShort(at));
      if (length < HEADER_BYTES || length > bytes.limit() - at) {
        break;
      }
      if ((bytes.getShort(at + Short.BYTES) & TYPE_MASK) == type) {
        found.add(
            bytes.slice(at + HEADER_BYTES, length - HEADER_BYTES).order(ByteOrder.nativeOrder()));
      }
      at += aligned(length);
    }
    return found.build();
  }
}
