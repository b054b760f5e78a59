package io.rdmabench.runner.ffm.umad;

import java.util.List;

/** The host's InfiniBand ports. Each method throws a MeasurementException if they are hidden. */
public interface MadPorts {
  /**
   * A port, as the kernel last saw it.
   *
   * @param subnetManagerLid with the prefix, it hints at which ports share a subnet
   * @param isSmDisabled whether it declares that no subnet manager can run on it
   * @param partitionKeys its P_Key table
   */
  record MadPort(
      String device,
      int number,
      long guid,
      boolean hasLink,
      long subnetPrefix,
      int subnetManagerLid,
      boolean isSmDisabled,
      List<Integer> partitionKeys) {
    private static final int FULL_DEFAULT_KEY = 0xffff;
    private static final int LIMITED_DEFAULT_KEY = 0x7fff;

    /** A limited member of the default partition reaches the switches, but no other adapter. */
    public boolean isFullMember() {
      return partitionKeys.contains(FULL_DEFAULT_KEY);
    }

    int defaultPartitionIndex() {
      return Math.max(
          0, partitionKeys.indexOf(isFullMember() ? FULL_DEFAULT_KEY : LIMITED_DEFAULT_KEY));
    }
  }

  List<String> devices();

  List<MadPort> portsOf(String device);

  MadAgent open(MadPort port, Get.ManagementClass managementClass);
}
