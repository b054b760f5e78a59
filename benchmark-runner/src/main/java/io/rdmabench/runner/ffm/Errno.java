package io.rdmabench.runner.ffm;

import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;

/** Explains a failed C call, with its likely cause. Constants are from errno.h. */
public final class Errno {
  static final int EPERM = 1;
  public static final int ENOENT = 2;
  static final int ENOMEM = 12;
  static final int EACCES = 13;
  static final int EFAULT = 14;
  public static final int ENODEV = 19;
  static final int EINVAL = 22;
  static final int EMFILE = 24;
  public static final int EPIPE = 32;
  static final int ENOSYS = 38;
  static final int ENODATA = 61;
  public static final int EBADMSG = 74;
  static final int EPROTONOSUPPORT = 93;
  static final int EOPNOTSUPP = 95;
  static final int EADDRNOTAVAIL = 99;
  static final int ENETUNREACH = 101;
  public static final int ETIMEDOUT = 110;
  static final int EHOSTUNREACH = 113;

  private Errno() {}

  public static MeasurementException failure(String function, int errno) {
    boolean noPath = errno == ETIMEDOUT || errno == EHOSTUNREACH || errno == ENETUNREACH;
    // The kernel resolves the peer's MAC address when it is given an address vector. In any other
    // call, a timeout comes from the firmware.
    if (noPath
        && (function.equals("ibv_modify_qp")
            || function.equals("ibv_create_ah")
            || function.startsWith("rdma_resolve"))) {
      return new MeasurementException(
          Cause.Unreachable,
          message(function, errno),
          "The peer's address could not be resolved on this port. Check that the two addresses can"
              + " ping each other. On Ethernet, check the routes and VLANs between them.");
    }
    return MeasurementException.setup(
        message(function, errno),
        function.startsWith("ibv_reg_") ? registrationRemedy(errno) : remedy(function, errno));
  }

  public static String describe(int errno) {
    return "%s (errno %d)"
        .formatted(NativeMemory.stringAt(Libc.LIBRARY.call("strerror", errno)), errno);
  }

  private static String message(String function, int errno) {
    return "%s failed: %s.".formatted(function, describe(errno));
  }

  private static String registrationRemedy(int errno) {
    return switch (errno) {
      case ENOMEM, EPERM ->
          "The memory could not be pinned. Raise the locked-memory limit (ulimit -l), or use"
              + " smaller messages or fewer queue pairs. In a pod, grant IPC_LOCK.";
      case EFAULT ->
          "The card cannot reach this memory. In a pod, huge pages need a hugepages-2Mi limit.";
      default -> remedy("", errno);
    };
  }

  private static String remedy(String function, int errno) {
    return switch (errno) {
      case EPERM, EACCES ->
          "The process may not use the device. Check the permissions of /dev/infiniband. In a pod,"
              + " a device plugin must grant it.";
      case ENOENT, ENODEV, ENOSYS ->
          function.startsWith("rdma_")
              ? "Load the rdma_ucm module, and check that /dev/infiniband/rdma_cm exists and that"
                  + " the address belongs to an RDMA port."
              : "Load the card's driver and the ib_uverbs module, and check that /dev/infiniband"
                  + " exists. In a pod, RoCE also needs the host's network.";
      case ENOMEM ->
          "The device or the host is out of resources. Use fewer queue pairs or a smaller txDepth,"
              + " or raise the locked-memory limit (ulimit -l).";
      case EINVAL ->
          "The device refused a setting. Check inlineBytes, txDepth, outstandingReads and the GID"
              + " against ibv_devinfo -v.";
      case EOPNOTSUPP, EPROTONOSUPPORT ->
          "This device or its driver does not offer that operation, transport or feature. Leave it"
              + " out of the test.";
      case ENODATA, EADDRNOTAVAIL ->
          "The port's address has gone or moved. Check the interface's addresses and run again.";
      case EMFILE -> "Raise the limit on open files (ulimit -n).";
      default -> "The kernel log of that host (dmesg) usually says more.";
    };
  }
}
