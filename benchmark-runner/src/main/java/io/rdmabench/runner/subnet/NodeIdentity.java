package io.rdmabench.runner.subnet;

import java.nio.ByteBuffer;

/**
 * What a node says of itself, in the attribute NodeInfo.
 *
 * @param localPort the port by which the query came in
 */
record NodeIdentity(
    int type,
    int portCount,
    long systemImageGuid,
    long guid,
    long portGuid,
    int deviceId,
    int localPort,
    int vendorId) {
  private static final int SWITCH = 2;
  private static final int MELLANOX = 0x02c9;

  /** It sells Mellanox's chips under its own ID. */
  private static final int BULL = 0x119f;

  static NodeIdentity of(ByteBuffer data) {
    return new NodeIdentity(
        Byte.toUnsignedInt(data.get(2)),
        Byte.toUnsignedInt(data.get(3)),
        data.getLong(4),
        data.getLong(12),
        data.getLong(20),
        data.getChar(30),
        Byte.toUnsignedInt(data.get(36)),
        data.getInt(36) & 0xffffff);
  }

  boolean isSwitch() {
    return type == SWITCH;
  }

  /** To another vendor's node, the number of a Mellanox attribute may mean something else. */
  boolean isMellanox() {
    return vendorId == MELLANOX || vendorId == BULL;
  }

  /** The port that has the node's LID and its capabilities. */
  int addressedPort() {
    return isSwitch() ? 0 : localPort;
  }
}
