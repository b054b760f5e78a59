package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Receives the frames of one EtherType on several interfaces, which needs CAP_NET_RAW. Constants
 * are from sys/socket.h and linux/if_packet.h.
 */
public final class PacketSockets {
  static final int AF_PACKET = 17;
  static final int SOL_PACKET = 263;
  static final int PACKET_ADD_MEMBERSHIP = 1;
  static final int PACKET_MR_MULTICAST = 0;
  static final int MSG_DONTWAIT = 0x40;

  private static final int MAX_FRAME_BYTES = 9216;

  private final NativeScope scope;
  private final long buffer;
  private final Map<Integer, String> interfaceBySocket = new HashMap<>();
  private final int stopEvent;
  private boolean stopped;

  @Struct("sockaddr_ll")
  interface SockaddrLl {
    int BYTES = 20;
    StructField FAMILY = new StructField("sll_family", 0, 2);
    StructField PROTOCOL = new StructField("sll_protocol", 2, 2);
    StructField INTERFACE = new StructField("sll_ifindex", 4, 4);
  }

  @Struct("packet_mreq")
  interface PacketMreq {
    int BYTES = 16;
    StructField INTERFACE = new StructField("mr_ifindex", 0, 4);
    StructField TYPE = new StructField("mr_type", 4, 2);
    StructField ADDRESS_BYTES = new StructField("mr_alen", 6, 2);
    StructField ADDRESS = new StructField("mr_address", 8, 8);
  }

  public PacketSockets(NativeScope scope) {
    this.scope = scope;
    buffer = scope.allocate(MAX_FRAME_BYTES);
    stopEvent = Libc.eventDescriptor(scope);
    // Once the descriptor is closed, its number may be another file's.
    scope.onClose(this::stop);
  }

  /** Listens to a multicast address. The kernel leaves the group when the socket is closed. */
  public void listen(String networkInterface, int etherType, byte[] group) {
    long name = scope.copyOf(networkInterface.getBytes(UTF_8));
    int index = (int) Libc.LIBRARY.call("if_nametoindex", name);
    if (index == 0) {
      throw Errno.failure("if_nametoindex", Errno.ENODEV);
    }
    int socket = Libc.socket(scope, AF_PACKET, Netlink.SOCK_RAW, 0);
    long address = scope.allocate(SockaddrLl.BYTES);
    SockaddrLl.FAMILY.set(address, AF_PACKET);
    SockaddrLl.PROTOCOL.set(address, Short.reverseBytes((short) etherType));
    SockaddrLl.INTERFACE.set(address, index);
    Libc.LIBRARY.callChecked("bind", socket, address, SockaddrLl.BYTES);
    long membership = scope.allocate(PacketMreq.BYTES);
    PacketMreq.INTERFACE.set(membership, index);
    PacketMreq.TYPE.set(membership, PACKET_MR_MULTICAST);
    PacketMreq.ADDRESS_BYTES.set(membership, group.length);
    NativeMemory.write(PacketMreq.ADDRESS.addressIn(membership), group, group.length);
    Libc.LIBRARY.callChecked(
        "setsockopt", socket, SOL_PACKET, PACKET_ADD_MEMBERSHIP, membership, PacketMreq.BYTES);
    interfaceBySocket.put(socket, networkInterface);
  }

  /** Passes on each frame that arrives, with the name of its interface, until it is stopped. */
  public void receive(BiConsumer<String, byte[]> frames) {
    var descriptors = new ArrayList<>(interfaceBySocket.keySet());
    descriptors.add(stopEvent);
    while (!isStopped()) {
      Libc.awaitAny(descriptors, /* timeoutMillis= */ -1);
      interfaceBySocket.forEach(
          (socket, name) -> {
            long bytes = Libc.LIBRARY.call("recv", socket, buffer, MAX_FRAME_BYTES, MSG_DONTWAIT);
            if (bytes > 0) {
              frames.accept(name, NativeMemory.bytesAt(buffer, bytes));
            }
          });
    }
  }

  /** Any thread may call it. */
  public synchronized void stop() {
    if (!stopped) {
      stopped = true;
      Libc.LIBRARY.call("eventfd_write", stopEvent, 1);
    }
  }

  private synchronized boolean isStopped() {
    return stopped;
  }
}
