package io.rdmabench.runner.ffm.umad;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.ffm.NativeLibrary;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;

/** The ports as libibumad lists them. Layouts and constants are from infiniband/umad.h. */
public final class Umad implements MadPorts {
  static final NativeLibrary LIBRARY =
      new NativeLibrary(
          "libibumad.so.3", "Install libibumad, which Debian and Ubuntu call libibumad3.");

  static final int UMAD_CA_NAME_LEN = 20;
  static final int UMAD_CA_MAX_PORTS = 10;

  private static final int MAX_DEVICES = 1024;
  private static final int LINK_UP = 5;
  private static final int IS_SM_DISABLED = 1 << 10;

  @Override
  public List<String> devices() {
    try (var scope = new NativeScope()) {
      long names = scope.allocate((long) MAX_DEVICES * UMAD_CA_NAME_LEN);
      return IntStream.range(0, (int) LIBRARY.call("umad_get_cas_names", names, MAX_DEVICES))
          .mapToObj(index -> NativeMemory.stringAt(names + (long) index * UMAD_CA_NAME_LEN))
          .toList();
    }
  }

  @Override
  public List<MadPort> portsOf(String device) {
    try (var scope = new NativeScope()) {
      long adapter = scope.allocate(Ca.BYTES);
      if ((int) LIBRARY.call("umad_get_ca", scope.copyOf(device.getBytes(UTF_8)), adapter) < 0) {
        return List.of();
      }
      scope.onClose(() -> LIBRARY.call("umad_release_ca", adapter));
      return IntStream.range(1, UMAD_CA_MAX_PORTS)
          .mapToLong(
              port ->
                  NativeMemory.pointerAt(Ca.PORTS.addressIn(adapter) + (long) port * Long.BYTES))
          .filter(port -> port != 0 && isInfiniBand(port))
          .mapToObj(port -> read(device, port))
          .toList();
    }
  }

  @Override
  public MadAgent open(MadPort port, Get.ManagementClass managementClass) {
    var scope = new NativeScope();
    try {
      return new UmadAgent(scope, port, managementClass);
    } catch (RuntimeException e) {
      scope.close();
      throw e;
    }
  }

  /** libibumad says IB where sysfs names no link layer. */
  private static boolean isInfiniBand(long port) {
    return List.of("InfiniBand", "IB")
        .contains(NativeMemory.stringAt(CaPort.LINK_LAYER.addressIn(port)));
  }

  private static MadPort read(String device, long port) {
    var keys =
        ByteBuffer.wrap(
                NativeMemory.bytesAt(
                    CaPort.PKEYS.get(port), CaPort.PKEYS_SIZE.get(port) * Short.BYTES))
            .order(ByteOrder.nativeOrder());
    return new MadPort(
        device,
        CaPort.PORTNUM.getInt(port),
        Long.reverseBytes(CaPort.PORT_GUID.get(port)),
        CaPort.PHYS_STATE.get(port) == LINK_UP,
        Long.reverseBytes(CaPort.GID_PREFIX.get(port)),
        CaPort.SM_LID.getInt(port),
        (Integer.reverseBytes(CaPort.CAPMASK.getInt(port)) & IS_SM_DISABLED) != 0,
        keys.asCharBuffer().chars().boxed().toList());
  }

  @Struct("umad_ca")
  interface Ca {
    int BYTES = 208;
    StructField PORTS = new StructField("ports", 128, 80);
  }

  @Struct("umad_port")
  interface CaPort {
    StructField PORTNUM = new StructField("portnum", 20, 4);
    StructField SM_LID = new StructField("sm_lid", 32, 4);
    StructField PHYS_STATE = new StructField("phys_state", 44, 4);
    StructField CAPMASK = new StructField("capmask", 52, 4);
    StructField GID_PREFIX = new StructField("gid_prefix", 56, 8);
    StructField PORT_GUID = new StructField("port_guid", 64, 8);
    StructField PKEYS_SIZE = new StructField("pkeys_size", 72, 4);
    StructField PKEYS = new StructField("pkeys", 80, 8);
    StructField LINK_LAYER = new StructField("link_layer", 88, 20);
  }
}
