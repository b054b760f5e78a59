package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What ethtool offers only over netlink, since Linux 5.13. Constants are from linux/genetlink.h and
 * linux/ethtool_netlink.h.
 */
public final class EthtoolNetlink {
  static final int NETLINK_GENERIC = 16;
  static final int NLA_F_NESTED = 0x8000;
  static final int GENL_ID_CTRL = 16;
  static final int CTRL_CMD_GETFAMILY = 3;
  static final int CTRL_ATTR_FAMILY_ID = 1;
  static final int CTRL_ATTR_FAMILY_NAME = 2;
  static final int ETHTOOL_GENL_VERSION = 1;
  static final int ETHTOOL_A_HEADER_DEV_NAME = 2;
  static final int ETHTOOL_A_HEADER_FLAGS = 3;
  static final int ETHTOOL_FLAG_COMPACT_BITSETS = 1;
  static final int ETHTOOL_FLAG_STATS = 4;
  static final int ETHTOOL_MSG_FEC_GET = 29;
  static final int ETHTOOL_A_FEC_HEADER = 1;
  static final int ETHTOOL_A_FEC_STATS = 5;
  static final int ETHTOOL_A_FEC_STAT_UNCORR = 3;
  static final int ETHTOOL_MSG_MODULE_EEPROM_GET = 31;
  static final int ETHTOOL_A_MODULE_EEPROM_HEADER = 1;
  static final int ETHTOOL_A_MODULE_EEPROM_OFFSET = 2;
  static final int ETHTOOL_A_MODULE_EEPROM_LENGTH = 3;
  static final int ETHTOOL_A_MODULE_EEPROM_PAGE = 4;
  static final int ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS = 6;
  static final int ETHTOOL_A_MODULE_EEPROM_DATA = 7;

  private EthtoolNetlink() {}

  @Struct("genlmsghdr")
  interface GenlMsgHdr {
    int BYTES = 4;
    StructField COMMAND = new StructField("cmd", 0, 1);
    StructField VERSION = new StructField("version", 1, 1);
  }

  /** Returns the count that {@code ethtool -I --show-fec} shows, if the driver keeps it. */
  public static Optional<Long> uncorrectableFecBlocks(String networkInterface) {
    try {
      return uncorrectableIn(askFec(networkInterface));
    } catch (MeasurementException unsupported) {
      return Optional.empty();
    }
  }

  /** Reads within one half of a page of the port's module. It needs CAP_NET_ADMIN. */
  public static Optional<byte[]> moduleMemory(
      String networkInterface, int i2cAddress, int page, int offset, int length) {
    try {
      return askModule(networkInterface, i2cAddress, page, offset, length)
          .values(ETHTOOL_A_MODULE_EEPROM_DATA)
          .filter(data -> data.limit() == length)
          .findFirst()
          .map(
              data -> {
                byte[] bytes = new byte[length];
                data.get(bytes);
                return bytes;
              });
    } catch (MeasurementException noModuleOrNotPermitted) {
      return Optional.empty();
    }
  }

  static NetlinkAttributes askFec(String networkInterface) {
    int flags = ETHTOOL_FLAG_STATS | ETHTOOL_FLAG_COMPACT_BITSETS;
    return ask(ETHTOOL_MSG_FEC_GET, header(ETHTOOL_A_FEC_HEADER, networkInterface, flags));
  }

  static NetlinkAttributes askModule(
      String networkInterface, int i2cAddress, int page, int offset, int length) {
    return ask(
        ETHTOOL_MSG_MODULE_EEPROM_GET,
        header(ETHTOOL_A_MODULE_EEPROM_HEADER, networkInterface, 0),
        NetlinkAttributes.encode(ETHTOOL_A_MODULE_EEPROM_OFFSET, offset),
        NetlinkAttributes.encode(ETHTOOL_A_MODULE_EEPROM_LENGTH, length),
        NetlinkAttributes.encode(ETHTOOL_A_MODULE_EEPROM_PAGE, new byte[] {(byte) page}),
        NetlinkAttributes.encode(
            ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS, new byte[] {(byte) i2cAddress}));
  }

  /** The total comes first, and then the count of each lane. There are none if it is not kept. */
  static Optional<Long> uncorrectableIn(NetlinkAttributes reply) {
    return reply
        .nested(ETHTOOL_A_FEC_STATS)
        .flatMap(statistics -> statistics.values(ETHTOOL_A_FEC_STAT_UNCORR))
        .filter(counts -> counts.limit() >= Long.BYTES)
        .findFirst()
        .map(counts -> counts.getLong(0));
  }

  private static byte[] header(int type, String networkInterface, int flags) {
    return NetlinkAttributes.encode(
        type | NLA_F_NESTED,
        join(
            text(ETHTOOL_A_HEADER_DEV_NAME, networkInterface),
            NetlinkAttributes.encode(ETHTOOL_A_HEADER_FLAGS, flags)));
  }

  private static NetlinkAttributes ask(int command, byte[]... attributes) {
    try (var scope = new NativeScope()) {
      var socket = new Netlink(scope, NETLINK_GENERIC);
      int family =
          request(socket, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, text(CTRL_ATTR_FAMILY_NAME, "ethtool"))
              .number(CTRL_ATTR_FAMILY_ID)
              .orElseThrow(() -> Errno.failure("netlink", Errno.EBADMSG))
              .intValue();
      return request(socket, family, command, join(attributes));
    }
  }

  private static NetlinkAttributes request(Netlink socket, int family, int command, byte[] body) {
    byte[] header = new byte[GenlMsgHdr.BYTES];
    header[GenlMsgHdr.COMMAND.offset()] = (byte) command;
    header[GenlMsgHdr.VERSION.offset()] = ETHTOOL_GENL_VERSION;
    ByteBuffer reply =
        socket.request(family, Netlink.NLM_F_ACK, join(header, body)).stream()
            .filter(message -> message.limit() >= GenlMsgHdr.BYTES)
            .findFirst()
            .orElseThrow(() -> Errno.failure("netlink", Errno.EBADMSG));
    return new NetlinkAttributes(
        reply.position(GenlMsgHdr.BYTES).slice().order(ByteOrder.nativeOrder()));
  }

  private static byte[] text(int type, String value) {
    return NetlinkAttributes.encode(type, (value + "\0").getBytes(UTF_8));
  }

  private static byte[] join(byte[]... parts) {
    var whole = new ByteArrayOutputStream();
    Stream.of(parts).forEach(whole::writeBytes);
    return whole.toByteArray();
  }
}
