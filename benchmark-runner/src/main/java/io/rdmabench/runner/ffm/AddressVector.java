package io.rdmabench.runner.ffm;

import io.rdmabench.crds.host.Gid;
import io.rdmabench.runner.ffm.VerbsStructs.AhAttr;
import org.jspecify.annotations.Nullable;

/**
 * The way from a local port to a remote one.
 *
 * @param remoteGid absent within one InfiniBand subnet, where the LID is enough
 */
public record AddressVector(
    int port,
    int localGidIndex,
    @Nullable Gid remoteGid,
    int remoteLid,
    int serviceLevel,
    int dscp) {
  private static final int HOP_LIMIT = 255;

  /** The traffic class keeps its low two bits for congestion marks. */
  static int trafficClass(int dscp) {
    return dscp << 2;
  }

  void writeTo(long attr) {
    AhAttr.PORT_NUM.set(attr, port);
    AhAttr.DLID.set(attr, remoteLid);
    AhAttr.SL.set(attr, serviceLevel);
    if (remoteGid != null) {
      byte[] gid = remoteGid.bytes();
      Memory.write(AhAttr.DGID.in(attr), gid, gid.length);
      AhAttr.IS_GLOBAL.set(attr, 1);
      AhAttr.SGID_INDEX.set(attr, localGidIndex);
      AhAttr.HOP_LIMIT.set(attr, HOP_LIMIT);
      AhAttr.TRAFFIC_CLASS.set(attr, trafficClass(dscp));
    }
  }
}
