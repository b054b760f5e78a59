package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.model.host.Gid;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvAhAttr;
import org.jspecify.annotations.Nullable;

/**
 * The path from a local port to a remote one: an {@code ibv_ah_attr}.
 *
 * @param dgid absent within one InfiniBand subnet, where the LID is enough
 * @param flowLabel 0 to have the kernel make one from the queue pair numbers
 */
public record AddressVector(
    int port,
    int sgidIndex,
    @Nullable Gid dgid,
    int dlid,
    int serviceLevel,
    int dscp,
    int flowLabel) {
  private static final int HOP_LIMIT = 255;

  /** Converts a DSCP to a traffic class (perftest's --tclass), whose low two bits are for ECN. */
  public static int trafficClass(int dscp) {
    return dscp << 2;
  }

  void writeTo(long attr) {
    IbvAhAttr.PORT_NUM.set(attr, port);
    IbvAhAttr.DLID.set(attr, dlid);
    IbvAhAttr.SL.set(attr, serviceLevel);
    if (dgid != null) {
      byte[] gid = dgid.bytes();
      NativeMemory.write(IbvAhAttr.DGID.addressIn(attr), gid, gid.length);
      IbvAhAttr.IS_GLOBAL.set(attr, 1);
      IbvAhAttr.FLOW_LABEL.set(attr, flowLabel);
      IbvAhAttr.SGID_INDEX.set(attr, sgidIndex);
      IbvAhAttr.HOP_LIMIT.set(attr, HOP_LIMIT);
      IbvAhAttr.TRAFFIC_CLASS.set(attr, trafficClass(dscp));
    }
  }
}
