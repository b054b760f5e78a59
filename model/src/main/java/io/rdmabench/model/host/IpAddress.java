package io.rdmabench.model.host;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** An address that the runner owns, with its subnet. */
public record IpAddress(String value, int prefixLength, String networkInterface) {
  public InetAddress address() {
    return InetAddress.ofLiteral(value);
  }

  /** A key that the addresses of one subnet share. */
  public String subnet() {
    return network(address().getAddress()).toString(16) + "/" + prefixLength;
  }

  private BigInteger network(byte[] address) {
    return new BigInteger(1, address).shiftRight(address.length * Byte.SIZE - prefixLength);
  }

  public boolean sharesSubnetWith(IpAddress other) {
    byte[] ours = address().getAddress();
    byte[] theirs = other.address().getAddress();
    return ours.length == theirs.length && network(ours).equals(network(theirs));
  }

  /** The short form of an address or a GID. An IPv4-mapped GID is written as its IPv4 address. */
  public static String text(byte[] address) {
    try {
      return InetAddress.getByAddress(address)
          .getHostAddress()
          .replaceFirst("(^|:)(0(:|$)){2,}", "::");
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("an address has 4 or 16 bytes", e);
    }
  }
}
