package io.rdmabench.model.host;

import java.net.InetAddress;
import java.nio.ByteBuffer;

/**
 * A filled slot of a port's GID table.
 *
 * @param value an IPv4 address where the GID maps one, else the GID in IPv6 notation
 */
public record Gid(int index, Type type, String value) {
  /** How packets from this GID are framed. */
  public enum Type {
    InfiniBand,
    RoceV1,
    RoceV2
  }

  /** Such as {@code GID 10.0.0.1 (RoceV2, slot 3)}. */
  public String label() {
    return "GID %s (%s, slot %d)".formatted(value, type, index);
  }

  public InetAddress address() {
    return InetAddress.ofLiteral(value);
  }

  public byte[] bytes() {
    byte[] address = address().getAddress();
    return address.length == 16
        ? address
        : ByteBuffer.allocate(16).putLong(0).putInt(0xffff).put(address).array();
  }
}
