package io.rdmabench.model.host;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one Ethernet cable of a port. A bond has one for each member.
 *
 * @param neighbour absent until LLDP has been heard
 */
public record PortCable(
    String networkInterface, @Nullable Neighbour neighbour, @Nullable Transceiver module) {
  /**
   * The switch port at the other end, as LLDP names it. All its text is untrusted.
   *
   * @param systemName empty if the switch sends none
   * @param port the name that the switch has for it, such as swp7
   */
  public record Neighbour(
      String chassisId, String systemName, String port, @Nullable String managementAddress) {}

  /**
   * The module in the port, as {@code ethtool -m} shows it.
   *
   * @param receiveDbm the optical power of each lane; absent on copper
   * @param minReceiveDbm the power below which the module itself warns
   * @param lanesInUse how many of its lanes the link needs, though not which; absent for all
   */
  public record Transceiver(
      String vendor,
      String partNumber,
      String serialNumber,
      @Nullable List<Double> receiveDbm,
      @Nullable List<Double> transmitDbm,
      @Nullable Double minReceiveDbm,
      @Nullable Integer lanesInUse) {
    /** No link stays up on a lane that is this far below the limit, so such a lane is unused. */
    private static final double DARK_BELOW_LIMIT_DB = 10;

    /** A module whose link uses all its lanes. */
    public Transceiver(
        String vendor,
        String partNumber,
        String serialNumber,
        @Nullable List<Double> receiveDbm,
        @Nullable List<Double> transmitDbm,
        @Nullable Double minReceiveDbm) {
      this(vendor, partNumber, serialNumber, receiveDbm, transmitDbm, minReceiveDbm, null);
    }

    /**
     * The lanes of a working link that receive less than the limit, by their number from 1. The
     * link is taken to use the brightest, so that a lane which it does not need is never named.
     */
    public SortedMap<Integer, Double> weakLanesDbm() {
      var weak = new TreeMap<Integer, Double>();
      if (receiveDbm == null || minReceiveDbm == null) {
        return weak;
      }
      for (int lane = 1; lane <= receiveDbm.size(); lane++) {
        double dbm = receiveDbm.get(lane - 1);
        long brighter = receiveDbm.stream().filter(other -> other > dbm).count();
        boolean isUsed =
            (lanesInUse == null || brighter < lanesInUse)
                && dbm > minReceiveDbm - DARK_BELOW_LIMIT_DB;
        if (isUsed && dbm < minReceiveDbm) {
          weak.put(lane, dbm);
        }
      }
      return weak;
    }
  }
}
