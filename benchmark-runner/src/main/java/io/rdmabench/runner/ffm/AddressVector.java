package io.rdmabench.runner.ffm;

import io.rdmabench.crds.host.Gid;
import io.rdmabench.runner.ffm.VerbsStructs.AhAttr;
import org.jspecify.annotations.Nullable;

/**
 * The way from a local port to a remote one.
 *
 * @param dgid absent within one InfiniBand subnet, where the LID is enough
 */
public record AddressVector(
    int port, int sgidIndex, @Nullable Gid dgid, int dlid, int serviceLevel, int dscp) {
  private static final int HOP_LIMIT = 255;

  /** The traffic class keeps its low two bits for congestion marks. */
  static int trafficClass(int dscp) {
    return dscp << 2;
  }

  void writeTo(long attr) {
    AhAttr.PORT_NUM.set(attr, port);
    AhAttr.DLID.set(attr, dlid);
    AhAttr.SL.set(attr, serviceLevel);
    if (dgid != null) {
      byte[] gid = dgid.bytes();
      Memory.write(AhAttr.DGID.addressIn(attr), gid, gid.length);
      AhAttr.IS_GLOBAL.set(attr, 1);
      AhAttr.SGID_INDEX.set(attr, sgidIndex);
      AhAttr.HOP_LIMIT.set(attr, HOP_LIMIT);
      AhAttr.TRAFFIC_CLASS.set(attr, trafficClass(dscp));
    }
  }
}
