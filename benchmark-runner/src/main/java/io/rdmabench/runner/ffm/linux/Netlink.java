package io.rdmabench.runner.ffm.linux;

import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A netlink socket to the kernel. Constants are from linux/netlink.h and sys/socket.h. */
final class Netlink {
  static final int AF_NETLINK = 16;
  static final int SOCK_RAW = 3;

  static final int NETLINK_ROUTE = 0;
  static final int NETLINK_RDMA = 20;
  static final int NLM_F_REQUEST = 1;
  static final int NLM_F_ACK = 4;
  static final int NLM_F_DUMP = 0x300;
  static final int NLMSG_ERROR = 2;
  static final int NLMSG_DONE = 3;

  /** Twice the largest datagram that the kernel sends in a dump. */
  private static final int BUFFER_BYTES = 64 * 1024;

  private static final int MAX_POLLS = 100;

  private final int descriptor;
  private final long buffer;
  private final Libc.Poller poller;

  @Struct("nlmsghdr")
  interface NlMsgHdr {
    int BYTES = 16;
    StructField LENGTH = new StructField("nlmsg_len", 0, 4);
    StructField TYPE = new StructField("nlmsg_type", 4, 2);
    StructField FLAGS = new StructField("nlmsg_flags", 6, 2);
  }

  Netlink(NativeScope scope, int protocol) {
    descriptor = Libc.socket(scope, AF_NETLINK, SOCK_RAW, protocol);
    buffer = scope.allocate(BUFFER_BYTES);
    poller = new Libc.Poller(scope, descriptor);
  }

  /** Sends a request, and returns the body of each reply. The flag is NLM_F_DUMP or NLM_F_ACK. */
  List<ByteBuffer> request(int type, int flag, byte[] body) {
    NativeMemory.write(buffer, new byte[NlMsgHdr.BYTES], NlMsgHdr.BYTES);
    NlMsgHdr.LENGTH.set(buffer, NlMsgHdr.BYTES + body.length);
    NlMsgHdr.TYPE.set(buffer, type);
    NlMsgHdr.FLAGS.set(buffer, NLM_F_REQUEST | flag);
    NativeMemory.write(buffer + NlMsgHdr.BYTES, body, body.length);
    if (Libc.LIBRARY.call("send", descriptor, buffer, NlMsgHdr.BYTES + body.length, 0) < 0) {
      throw Errno.failure("send", Downcalls.errno());
    }
    var replies = new ArrayList<ByteBuffer>();
    boolean ended = false;
    while (!ended) {
      ended = deliver(receive(), replies::add);
    }
    return replies;
  }

  /** Passes on the messages of one datagram, and returns whether the reply is complete. */
  static boolean deliver(ByteBuffer datagram, Consumer<ByteBuffer> replies) {
    for (int at = 0; at + NlMsgHdr.BYTES <= datagram.limit(); ) {
      int length = datagram.getInt(at + NlMsgHdr.LENGTH.offset());
      if (length < NlMsgHdr.BYTES || length > datagram.limit() - at) {
        throw Errno.failure("netlink", Errno.EBADMSG);
      }
      ByteBuffer body =
          datagram
              .slice(at + NlMsgHdr.BYTES, length - NlMsgHdr.BYTES)
              .order(ByteOrder.nativeOrder());
      int type = datagram.getShort(at + NlMsgHdr.TYPE.offset());
      if (type == NLMSG_ERROR || type == NLMSG_DONE) {
        // An ACK is an NLMSG_ERROR with error 0, and a dump that failed midway has its error in
        // NLMSG_DONE.
        if (body.limit() >= Integer.BYTES && body.getInt(0) < 0) {
          throw Errno.failure("netlink", -body.getInt(0));
        }
        return true;
      }
      replies.accept(body);
      at += NetlinkAttributes.aligned(length);
    }
    return false;
  }

  private ByteBuffer receive() {
    if (IntStream.range(0, MAX_POLLS).noneMatch(_ -> poller.awaitReadable())) {
      throw Errno.failure("netlink", Errno.ETIMEDOUT);
    }
    long received = Libc.LIBRARY.call("recv", descriptor, buffer, BUFFER_BYTES, 0);
    if (received < 0) {
      throw Errno.failure("recv", Downcalls.errno());
    }
    return ByteBuffer.wrap(NativeMemory.bytesAt(buffer, received)).order(ByteOrder.nativeOrder());
  }
}
