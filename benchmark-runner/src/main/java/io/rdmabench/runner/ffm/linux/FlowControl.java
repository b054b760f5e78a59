package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * An Ethernet interface's pause and PFC settings, which sysfs does not show. Constants are from
 * linux/ethtool.h and linux/dcbnl.h.
 */
public final class FlowControl {
  static final int ETHTOOL_GPAUSEPARAM = 0x12;
  static final int RTM_GETDCB = 78;
  static final int DCB_CMD_IEEE_GET = 21;
  static final int DCB_ATTR_IFNAME = 1;
  static final int DCB_ATTR_IEEE = 13;
  static final int DCB_ATTR_IEEE_PFC = 2;

  private FlowControl() {}

  @Struct("ethtool_pauseparam")
  interface EthtoolPauseParam {
    int BYTES = 16;
    StructField COMMAND = new StructField("cmd", 0, 4);
    StructField RECEIVE = new StructField("rx_pause", 8, 4);
    StructField TRANSMIT = new StructField("tx_pause", 12, 4);
  }

  @Struct("dcbmsg")
  interface DcbMsg {
    int BYTES = 4;
    StructField COMMAND = new StructField("cmd", 1, 1);
  }

  @Struct("ieee_pfc")
  interface IeeePfc {
    StructField ENABLED = new StructField("pfc_en", 1, 1);
  }

  /** Returns the pause settings, as {@code ethtool -a} shows them, if the driver reports them. */
  public static Optional<PortLink.Pause> pause(String networkInterface) {
    try (var scope = new NativeScope()) {
      long parameters = scope.allocate(EthtoolPauseParam.BYTES);
      EthtoolPauseParam.COMMAND.set(parameters, ETHTOOL_GPAUSEPARAM);
      Ethtool.call(scope, networkInterface, parameters);
      return Optional.of(
          new PortLink.Pause(
              EthtoolPauseParam.RECEIVE.get(parameters) != 0,
              EthtoolPauseParam.TRANSMIT.get(parameters) != 0));
    } catch (MeasurementException unsupported) {
      return Optional.empty();
    }
  }

  /** Returns the priorities that have PFC enabled, if the driver reports them. */
  public static Optional<List<Integer>> pfcPriorities(String networkInterface) {
    byte[] name =
        NetlinkAttributes.encode(DCB_ATTR_IFNAME, (networkInterface + "\0").getBytes(UTF_8));
    byte[] request =
        ByteBuffer.allocate(DcbMsg.BYTES + name.length)
            .put(DcbMsg.COMMAND.offset(), (byte) DCB_CMD_IEEE_GET)
            .put(DcbMsg.BYTES, name)
            .array();
    try (var scope = new NativeScope()) {
      var socket = new Netlink(scope, Netlink.NETLINK_ROUTE);
      List<ByteBuffer> replies = socket.request(RTM_GETDCB, Netlink.NLM_F_ACK, request);
      return replies.stream().findFirst().flatMap(FlowControl::prioritiesIn);
    } catch (MeasurementException unsupported) {
      return Optional.empty();
    }
  }

  static Optional<List<Integer>> prioritiesIn(ByteBuffer answer) {
    int start = Math.min(DcbMsg.BYTES, answer.limit());
    return new NetlinkAttributes(
            answer.slice(start, answer.limit() - start).order(ByteOrder.nativeOrder()))
        .nested(DCB_ATTR_IEEE)
        .flatMap(ieee -> ieee.values(DCB_ATTR_IEEE_PFC))
        .filter(pfc -> pfc.limit() > IeeePfc.ENABLED.offset())
        .findFirst()
        .map(pfc -> BitSet.valueOf(pfc.slice(IeeePfc.ENABLED.offset(), 1)))
        .map(enabled -> enabled.stream().boxed().toList());
  }
}
