package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.PartitionKeys;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvContext;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvDevice;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvDeviceAttr;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvGidEntry;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvPortAttr;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** An open RDMA device: an {@code ibv_context}. */
public final class VerbsDevice {
  public static final int IBV_PORT_EXTENDED_SPEEDS_SUP = 1 << 14;
  public static final int IBV_PORT_LINK_SPEED_HDR_SUP = 1 << 5;
  public static final int IBV_PORT_LINK_SPEED_NDR_SUP = 1 << 10;
  public static final int IBV_PORT_LINK_SPEED_XDR_SUP = 1 << 12;

  private static final int GID_BYTES = 16;

  private final NativeScope scope;
  private final long context;

  VerbsDevice(NativeScope scope, long context) {
    this.scope = scope;
    this.context = context;
  }

  /**
   * The members of {@code ibv_device_attr} that we use.
   *
   * @param maxQpWr the largest int if the driver gives no limit
   */
  public record DeviceAttr(
      int vendorId,
      int partId,
      String firmware,
      boolean iwarp,
      int ports,
      ResourceUsage.ResourceCounts limits,
      int maxQpWr,
      int maxCqe,
      int maxOutstandingReads,
      boolean atomics,
      boolean sharedReceiveQueues) {}

  /** The members of {@code ibv_port_attr} that we use. Width and speed are still encoded. */
  public record PortAttr(
      Port.State state,
      Port.LinkLayer linkLayer,
      int mtuBytes,
      long maxMessageBytes,
      int lid,
      int activeWidth,
      int activeSpeed,
      long capFlags,
      long capFlags2,
      int gidTableLength,
      int pkeyTableLength,
      boolean needsGrh) {}

  /** An {@code ibv_gid_entry}. The interface index is 0 if there is no network interface. */
  public record GidEntry(Gid gid, int interfaceIndex) {}

  public static List<String> names() {
    try (var scope = new NativeScope()) {
      return list(scope).stream().map(VerbsDevice::nameOf).toList();
    }
  }

  public static VerbsDevice open(NativeScope scope, String name) {
    long device =
        list(scope).stream()
            .filter(candidate -> nameOf(candidate).equals(name))
            .findFirst()
            .orElseThrow(() -> notFound(name));
    return new VerbsDevice(
        scope, scope.create(Verbs.LIBRARY, "ibv_close_device", "ibv_open_device", device));
  }

  public DeviceAttr queryDevice() {
    long attr = scope.allocate(IbvDeviceAttr.BYTES);
    Verbs.LIBRARY.callChecked("ibv_query_device", context, attr);
    int maxQpWr = IbvDeviceAttr.MAX_QP_WR.getInt(attr);
    int maxRdAtomic =
        Math.min(
            IbvDeviceAttr.MAX_QP_RD_ATOM.getInt(attr),
            IbvDeviceAttr.MAX_QP_INIT_RD_ATOM.getInt(attr));
    return new DeviceAttr(
        IbvDeviceAttr.VENDOR_ID.getInt(attr),
        IbvDeviceAttr.VENDOR_PART_ID.getInt(attr),
        NativeMemory.stringAt(IbvDeviceAttr.FW_VER.addressIn(attr)),
        transport() == Verbs.IBV_TRANSPORT_IWARP,
        IbvDeviceAttr.PHYS_PORT_CNT.getInt(attr),
        new ResourceUsage.ResourceCounts(
            IbvDeviceAttr.MAX_QP.get(attr),
            IbvDeviceAttr.MAX_CQ.get(attr),
            IbvDeviceAttr.MAX_MR.get(attr),
            IbvDeviceAttr.MAX_PD.get(attr)),
        maxQpWr == 0 ? Integer.MAX_VALUE : maxQpWr,
        IbvDeviceAttr.MAX_CQE.getInt(attr),
        // ibv_qp_attr holds max_rd_atomic and max_dest_rd_atomic in one byte each.
        Math.min(0xff, maxRdAtomic),
        IbvDeviceAttr.ATOMIC_CAP.get(attr) != Verbs.IBV_ATOMIC_NONE,
        IbvDeviceAttr.MAX_SRQ.get(attr) > 0);
  }

  public PortAttr queryPort(int port) {
    long attr = scope.allocate(IbvPortAttr.BYTES);
    var query =
        MemorySegment.ofAddress(
            NativeMemory.pointerAt(context - VerbsStructs.QUERY_PORT_BEFORE_CONTEXT_BYTES));
    int error = (int) Downcalls.withErrno(query, context, port, attr, IbvPortAttr.BYTES, 0, 0);
    if (error != 0) {
      throw Errno.failure("ibv_query_port", error);
    }
    int extendedSpeed = IbvPortAttr.ACTIVE_SPEED_EX.getInt(attr);
    return new PortAttr(
        portState(IbvPortAttr.STATE.getInt(attr)),
        linkLayer(transport(), IbvPortAttr.LINK_LAYER.getInt(attr)),
        mtuBytes(IbvPortAttr.ACTIVE_MTU.getInt(attr)),
        IbvPortAttr.MAX_MSG_SZ.get(attr),
        IbvPortAttr.LID.getInt(attr),
        IbvPortAttr.ACTIVE_WIDTH.getInt(attr),
        extendedSpeed != 0 ? extendedSpeed : IbvPortAttr.ACTIVE_SPEED.getInt(attr),
        IbvPortAttr.PORT_CAP_FLAGS.get(attr),
        IbvPortAttr.PORT_CAP_FLAGS2.get(attr),
        IbvPortAttr.GID_TBL_LEN.getInt(attr),
        IbvPortAttr.PKEY_TBL_LEN.getInt(attr),
        (IbvPortAttr.FLAGS.get(attr) & Verbs.IBV_QPF_GRH_REQUIRED) != 0);
  }

  /**
   * Returns the port's valid GIDs. The table has holes, and an empty entry may fail to read, or
   * read as zeros with or without a prefix.
   */
  public List<GidEntry> queryGids(int port) {
    long entry = scope.allocate(IbvGidEntry.BYTES);
    var filled = new ArrayList<GidEntry>();
    for (int index = 0, slots = queryPort(port).gidTableLength(); index < slots; index++) {
      long error =
          Verbs.LIBRARY.call(
              "_ibv_query_gid_ex", context, port, index, entry, 0, IbvGidEntry.BYTES);
      if ((int) error != 0) {
        continue;
      }
      byte[] gid = NativeMemory.bytesAt(IbvGidEntry.GID.addressIn(entry), GID_BYTES);
      int ifindex = IbvGidEntry.NDEV_IFINDEX.getInt(entry);
      Gid.Type type =
          switch (IbvGidEntry.GID_TYPE.getInt(entry)) {
            case Verbs.IBV_GID_TYPE_ROCE_V1 -> Gid.Type.RoceV1;
            case Verbs.IBV_GID_TYPE_ROCE_V2 -> Gid.Type.RoceV2;
            default -> Gid.Type.InfiniBand;
          };
      // An iWARP GID is a MAC address followed by zeros, so it is recognized by its interface.
      if (ByteBuffer.wrap(gid).getLong(Long.BYTES) != 0
          || (type == Gid.Type.InfiniBand && ifindex != 0)) {
        filled.add(new GidEntry(new Gid(index, type, IpAddress.text(gid)), ifindex));
      }
    }
    return filled;
  }

  /** Returns the P_Key table up to its last non-empty entry. */
  public List<Integer> queryPkeys(int port) {
    long key = scope.allocate(Integer.BYTES);
    var keys = new ArrayList<Integer>();
    for (int index = 0, slots = queryPort(port).pkeyTableLength(); index < slots; index++) {
      boolean read = (int) Verbs.LIBRARY.call("ibv_query_pkey", context, port, index, key) == 0;
      keys.add(read ? Short.toUnsignedInt(Short.reverseBytes((short) NativeMemory.intAt(key))) : 0);
    }
    return PartitionKeys.withoutEmptyTail(keys);
  }

  public ProtectionDomain allocPd() {
    return new ProtectionDomain(
        scope, context, scope.create(Verbs.LIBRARY, "ibv_dealloc_pd", "ibv_alloc_pd", context));
  }

  public CompletionQueue createCq(int entries, Completion completion) {
    return new CompletionQueue(scope, context, entries, completion);
  }

  private int transport() {
    return IbvDevice.TRANSPORT_TYPE.getInt(IbvContext.DEVICE.get(context));
  }

  /** Old InfiniBand drivers leave the link layer unspecified, and usNIC reports Ethernet. */
  static Port.LinkLayer linkLayer(int transport, int code) {
    return switch (transport) {
      case Verbs.IBV_TRANSPORT_IB ->
          code == Verbs.IBV_LINK_LAYER_ETHERNET
              ? Port.LinkLayer.Ethernet
              : Port.LinkLayer.InfiniBand;
      case Verbs.IBV_TRANSPORT_IWARP -> Port.LinkLayer.Ethernet;
      case Verbs.IBV_TRANSPORT_USNIC, Verbs.IBV_TRANSPORT_USNIC_UDP -> Port.LinkLayer.usNIC;
      default -> Port.LinkLayer.Unspecified;
    };
  }

  /** Decodes an {@code ibv_port_state}. */
  public static Port.State portState(int code) {
    return switch (code) {
      case Verbs.IBV_PORT_DOWN -> Port.State.Down;
      case Verbs.IBV_PORT_INIT -> Port.State.Initializing;
      case Verbs.IBV_PORT_ARMED -> Port.State.Armed;
      case Verbs.IBV_PORT_ACTIVE -> Port.State.Active;
      default -> Port.State.Unknown;
    };
  }

  /** Decodes an {@code ibv_mtu}. */
  public static int mtuBytes(int code) {
    return 256 << (code - Verbs.IBV_MTU_256);
  }

  public static int mtuCode(int bytes) {
    return Verbs.IBV_MTU_256 + Integer.numberOfTrailingZeros(bytes / 256);
  }

  static String nameOf(long device) {
    return NativeMemory.stringAt(Verbs.LIBRARY.call("ibv_get_device_name", device));
  }

  static MeasurementException notFound(String name) {
    return MeasurementException.setup(
        "The device %s is not there.".formatted(name),
        "Check ibv_devices and the kernel log: its driver may have been reloaded.");
  }

  /** Reads a NULL-terminated array of pointers. */
  static List<Long> pointersAt(long array) {
    return LongStream.iterate(array, at -> at + Long.BYTES)
        .map(NativeMemory::pointerAt)
        .takeWhile(pointer -> pointer != 0)
        .boxed()
        .toList();
  }

  private static List<Long> list(NativeScope scope) {
    return pointersAt(
        scope.create(Verbs.LIBRARY, "ibv_free_device_list", "ibv_get_device_list", 0));
  }
}
