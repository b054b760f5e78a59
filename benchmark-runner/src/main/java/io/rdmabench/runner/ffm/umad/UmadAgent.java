package io.rdmabench.runner.ffm.umad;

import static io.rdmabench.runner.ffm.umad.Umad.LIBRARY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import io.rdmabench.runner.ffm.umad.MadPorts.MadPort;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/** An agent that is registered with the kernel, on a file of /dev/infiniband. */
final class UmadAgent implements MadAgent {
  /** How umad_open_port says that the file is missing or forbidden. It keeps no errno. */
  static final int EIO = 5;

  private static final int BUSY = 1;

  /** On a directed route, the top bit says only that the packet is on its way back. */
  private static final int STATUS_MASK = 0x7fff;

  private final NativeScope scope;
  private final Get.ManagementClass managementClass;
  private final int descriptor;
  private final int agent;
  private final long headerBytes;
  private final long outgoing;
  private final long incoming;
  private final long length;
  private int addressedLid = -1;

  UmadAgent(NativeScope scope, MadPort port, Get.ManagementClass managementClass) {
    this.scope = scope;
    this.managementClass = managementClass;
    descriptor = open(scope, port);
    // With no methods in its mask, the agent gets nothing but the replies to its own queries.
    agent =
        (int) LIBRARY.call("umad_register", descriptor, managementClass.code, Get.VERSION, 0, 0);
    if (agent < 0) {
      throw MeasurementException.setup(
          "The port may not send management queries, as is usual for a virtual function.",
          "Run on the physical function.");
    }
    // The header's size is settled only once a port is open.
    headerBytes = LIBRARY.call("umad_size");
    outgoing = scope.allocate(headerBytes + Get.MAD_BYTES);
    incoming = scope.allocate(headerBytes + Get.MAD_BYTES);
    length = scope.allocate(Long.BYTES);
    if (managementClass == Get.ManagementClass.PERFORMANCE) {
      LIBRARY.call("umad_set_pkey", outgoing, port.defaultPartitionIndex());
    }
  }

  private static int open(NativeScope scope, MadPort port) {
    long device = scope.copyOf(port.device().getBytes(UTF_8));
    int descriptor = (int) LIBRARY.call("umad_open_port", device, port.number());
    if (descriptor == -EIO) {
      throw MeasurementException.setup(
          "The port's /dev/infiniband/umad file cannot be opened.",
          "Run as root, and in a pod have the device plugin grant that file.");
    } else if (descriptor < 0) {
      throw MeasurementException.setup(
          "/sys/class/infiniband_mad does not list the port.", "Load the ib_umad module.");
    }
    scope.onClose(() -> LIBRARY.call("umad_close_port", descriptor));
    return descriptor;
  }

  @Override
  public void send(Get query, int transaction, Duration timeout) {
    NativeMemory.write(outgoing + headerBytes, query.encode(transaction), Get.MAD_BYTES);
    if (query.lid() != addressedLid) {
      addressedLid = query.lid();
      LIBRARY.call(
          "umad_set_addr",
          outgoing,
          addressedLid,
          managementClass.queuePair,
          0,
          managementClass.qkey);
    }
    long result =
        LIBRARY.call(
            "umad_send", descriptor, agent, outgoing, Get.MAD_BYTES, timeout.toMillis(), 0);
    if ((int) result < 0) {
      throw MeasurementException.setup(
          "The kernel refused to send a management query.",
          "Check that the port is up, and read the kernel log.");
    }
  }

  @Override
  public Optional<Reply> receive(Duration longestWait) {
    NativeMemory.setLong(length, Get.MAD_BYTES);
    if ((int) LIBRARY.call("umad_recv", descriptor, incoming, length, longestWait.toMillis()) < 0) {
      return Optional.empty();
    }
    var mad = ByteBuffer.allocate(Get.MAD_BYTES);
    NativeMemory.read(incoming + headerBytes, mad.array(), Get.MAD_BYTES);
    return Optional.of(
        new Reply(
            mad.getInt(Get.TRANSACTION_OFFSET),
            status(mad.getShort(Get.STATUS_OFFSET) & STATUS_MASK),
            mad.position(Get.DATA_OFFSET).slice()));
  }

  private Status status(int ofNode) {
    // The kernel hands back a query that timed out, with an error number.
    if (UserMad.STATUS.get(incoming) != 0 || ofNode == BUSY) {
      return Status.Unanswered;
    }
    return ofNode == 0 ? Status.Answered : Status.Refused;
  }

  @Override
  public void close() {
    scope.close();
  }

  @Struct("ib_user_mad")
  interface UserMad {
    StructField STATUS = new StructField("status", 4, 4);
  }
}
