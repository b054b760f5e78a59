package io.rdmabench.runner.ffm;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.crds.host.PortLink;
import io.rdmabench.runner.MeasurementException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * An Ethernet interface's pause and PFC settings, which sysfs does not show. Constants are from
 * linux/ethtool.h and linux/dcbnl.h.
 */
public final class FlowControl {
  static final int AF_INET = 2;
  static final int SOCK_DGRAM = 2;
  static final int IFNAMSIZ = 16;
  static final int SIOCETHTOOL = 0x8946;
  static final int ETHTOOL_GPAUSEPARAM = 0x12;
  static final int RTM_GETDCB = 78;
  static final int DCB_CMD_IEEE_GET = 21;
  static final int DCB_ATTR_IFNAME = 1;
  static final int DCB_ATTR_IEEE = 13;
  static final int DCB_ATTR_IEEE_PFC = 2;

  private FlowControl() {}

  @Struct("ifreq")
  interface InterfaceRequest {
    int BYTES = 40;
    Field NAME = new Field("ifr_name", 0, 16);
    Field DATA = new Field("ifr_data", 16, 8);
  }

  @Struct("ethtool_pauseparam")
  interface PauseParameters {
    int BYTES = 16;
    Field COMMAND = new Field("cmd", 0, 4);
    Field RECEIVE = new Field("rx_pause", 8, 4);
    Field TRANSMIT = new Field("tx_pause", 12, 4);
  }

  @Struct("dcbmsg")
  interface DcbMessage {
    int BYTES = 4;
    Field COMMAND = new Field("cmd", 1, 1);
  }

  @Struct("ieee_pfc")
  interface Pfc {
    Field ENABLED = new Field("pfc_en", 1, 1);
  }

  /** Nothing where the driver does not tell. */
  public static Optional<PortLink.Pause> pause(String networkInterface) {
    try (var scope = new Scope()) {
      long parameters = scope.allocate(PauseParameters.BYTES);
      PauseParameters.COMMAND.set(parameters, ETHTOOL_GPAUSEPARAM);
      long request = scope.allocate(InterfaceRequest.BYTES);
      byte[] name = networkInterface.getBytes(UTF_8);
      Memory.write(
          InterfaceRequest.NAME.addressIn(request), name, Math.min(name.length, IFNAMSIZ - 1));
      InterfaceRequest.DATA.set(request, parameters);
      Libc.LIBRARY.callChecked(
          "ioctl",
          Libc.openDescriptor(scope, "socket", AF_INET, SOCK_DGRAM | Netlink.SOCK_CLOEXEC, 0),
          SIOCETHTOOL,
          request);
      return Optional.of(
          new PortLink.Pause(
              PauseParameters.RECEIVE.get(parameters) != 0,
              PauseParameters.TRANSMIT.get(parameters) != 0));
    } catch (MeasurementException unsupported) {
      return Optional.empty();
    }
  }

  /** The priorities with PFC. Nothing where the driver does not tell. */
  public static Optional<List<Integer>> pfcPriorities(String networkInterface) {
    byte[] name =
        NetlinkAttributes.encode(DCB_ATTR_IFNAME, (networkInterface + "\0").getBytes(UTF_8));
    byte[] request =
        ByteBuffer.allocate(DcbMessage.BYTES + name.length)
            .put(DcbMessage.COMMAND.offset(), (byte) DCB_CMD_IEEE_GET)
            .put(DcbMessage.BYTES, name)
            .array();
    var answers = new ArrayList<ByteBuffer>();
    try (var scope = new Scope()) {
      new Netlink(scope, Netlink.NETLINK_ROUTE)
          .request(RTM_GETDCB, Netlink.NLM_F_ACK, request, answers::add);
    } catch (MeasurementException unsupported) {
      return Optional.empty();
    }
    return answers.stream().findFirst().flatMap(FlowControl::prioritiesIn);
  }

  static Optional<List<Integer>> prioritiesIn(ByteBuffer answer) {
    int start = Math.min(DcbMessage.BYTES, answer.limit());
    return new NetlinkAttributes(
            answer.slice(start, answer.limit() - start).order(ByteOrder.nativeOrder()))
        .nested(DCB_ATTR_IEEE)
        .flatMap(ieee -> ieee.values(DCB_ATTR_IEEE_PFC))
        .filter(pfc -> pfc.limit() > Pfc.ENABLED.offset())
        .findFirst()
        .map(
            pfc ->
                BitSet.valueOf(new byte[] {pfc.get(Pfc.ENABLED.offset())}).stream()
                    .boxed()
                    .toList());
  }
}
