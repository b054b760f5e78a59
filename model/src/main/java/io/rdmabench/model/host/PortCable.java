package io.rdmabench.model.host;

import java.util.List;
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
   */
  public record Transceiver(
      String vendor,
      String partNumber,
      String serialNumber,
      @Nullable List<Double> receiveDbm,
      @Nullable List<Double> transmitDbm,
      @Nullable Double minReceiveDbm) {}
}
