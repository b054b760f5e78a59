package io.rdmabench.runner.host.ethernet;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.system.DeviceText;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * An Ethernet frame of LLDP, as IEEE 802.1AB defines it.
 *
 * @param source the MAC address that sent it
 */
record LldpFrame(String source, Advertisement advertisement) {
  static final int ETHER_TYPE = 0x88cc;

  /** No bridge passes on a frame to this address, so its sender is at the cable's other end. */
  static final String NEAREST_BRIDGE = "01:80:c2:00:00:0e";

  static final HexFormat MAC = HexFormat.ofDelimiter(":");

  private static final int MAC_BYTES = 6;
  private static final int HEADER_BYTES = 14;

  private static final int END = 0;
  private static final int CHASSIS_ID = 1;
  private static final int PORT_ID = 2;
  private static final int TIME_TO_LIVE = 3;
  private static final int PORT_DESCRIPTION = 4;
  private static final int SYSTEM_NAME = 5;
  private static final int CAPABILITIES = 7;
  private static final int MANAGEMENT_ADDRESS = 8;

  private static final int CHASSIS_MAC_SUBTYPE = 4;
  private static final int PORT_MAC_SUBTYPE = 3;

  /** An interface's alias, a port component, an interface's name, and a locally assigned ID. */
  private static final Set<Integer> PORT_NAME_SUBTYPES = Set.of(1, 2, 5, 7);

  private static final int BRIDGE_OR_ROUTER = 0x14;

  /** Empty for a frame that is cut short, lacks a mandatory field, or is for another address. */
  static Optional<LldpFrame> parse(byte[] frame) {
    if (frame.length < HEADER_BYTES || !MAC.formatHex(frame, 0, MAC_BYTES).equals(NEAREST_BRIDGE)) {
      return Optional.empty();
    }
    Map<Integer, byte[]> values = valuesIn(frame);
    IntFunction<byte[]> value = type -> values.getOrDefault(type, new byte[0]);
    if (IntStream.of(CHASSIS_ID, PORT_ID, TIME_TO_LIVE).anyMatch(t -> value.apply(t).length < 2)) {
      return Optional.empty();
    }
    byte[] portId = value.apply(PORT_ID);
    var neighbour =
        new PortCable.Neighbour(
            id(value.apply(CHASSIS_ID), CHASSIS_MAC_SUBTYPE),
            text(value.apply(SYSTEM_NAME), 0),
            Advertisement.portName(
                id(portId, PORT_MAC_SUBTYPE),
                PORT_NAME_SUBTYPES.contains((int) portId[0]),
                text(value.apply(PORT_DESCRIPTION), 0)),
            managementAddress(value.apply(MANAGEMENT_ADDRESS)).orElse(null));
    var advertisement =
        new Advertisement(
            neighbour,
            id(portId, PORT_MAC_SUBTYPE),
            role(value.apply(CAPABILITIES)),
            Duration.ofSeconds(number(value.apply(TIME_TO_LIVE), 0)));
    return Optional.of(
        new LldpFrame(MAC.formatHex(frame, MAC_BYTES, 2 * MAC_BYTES), advertisement));
  }

  /** The first value of each type. A header has 7 bits of type and 9 of length. */
  private static Map<Integer, byte[]> valuesIn(byte[] frame) {
    var values = new HashMap<Integer, byte[]>();
    for (int at = HEADER_BYTES; at + Short.BYTES <= frame.length; ) {
      int header = number(frame, at);
      int start = at + Short.BYTES;
      at = start + (header & 0x1ff);
      if (header >> 9 == END) {
        break;
      } else if (at > frame.length) {
        return Map.of();
      }
      values.putIfAbsent(header >> 9, Arrays.copyOfRange(frame, start, at));
    }
    return values;
  }

  /** An ID starts with its subtype. That of a network address follows that of a MAC address. */
  private static String id(byte[] value, int macSubtype) {
    String hex = DeviceText.of(MAC.formatHex(value, 1, value.length));
    if (value[0] == macSubtype) {
      return hex;
    } else if (value[0] == macSubtype + 1) {
      return ipAddress(Arrays.copyOfRange(value, 1, value.length)).orElse(hex);
    }
    String text = text(value, 1);
    return text.isEmpty() ? hex : text;
  }

  private static Optional<String> managementAddress(byte[] value) {
    int length = value.length == 0 ? 0 : Byte.toUnsignedInt(value[0]);
    return length >= value.length
        ? Optional.empty()
        : ipAddress(Arrays.copyOfRange(value, 1, 1 + length));
  }

  /** An address starts with IANA's number of its family: 1 for IPv4, and 2 for IPv6. */
  private static Optional<String> ipAddress(byte[] value) {
    boolean isIp = (value.length == 5 && value[0] == 1) || (value.length == 17 && value[0] == 2);
    return isIp
        ? Optional.of(IpAddress.text(Arrays.copyOfRange(value, 1, value.length)))
        : Optional.empty();
  }

  /** The capabilities that it has come first, and then those that are enabled. */
  private static Advertisement.Role role(byte[] capabilities) {
    if (capabilities.length < 2 * Short.BYTES) {
      return Advertisement.Role.Unstated;
    }
    boolean forwards = (number(capabilities, Short.BYTES) & BRIDGE_OR_ROUTER) != 0;
    return forwards ? Advertisement.Role.Switch : Advertisement.Role.Station;
  }

  private static String text(byte[] value, int from) {
    return DeviceText.of(value, from, value.length - from);
  }

  private static int number(byte[] bytes, int at) {
    return Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort(at));
  }
}
