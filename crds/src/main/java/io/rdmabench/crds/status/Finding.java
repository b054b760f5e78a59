package io.rdmabench.crds.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A failure, warning or note from a run, and what to do about it. */
public record Finding(
    @JsonPropertyDescription("Only a Failure fails the run.") Severity severity,
    @JsonPropertyDescription("A constant that names the kind of finding, such as BelowExpectation.")
        String reason,
    @JsonPropertyDescription("The node that it is about; for a pair, the client.")
        @Nullable String node,
    @JsonPropertyDescription("The RDMA device on that node.") @Nullable String device,
    @JsonPropertyDescription("The port of that device.") @Nullable Integer port,
    @JsonPropertyDescription("The rail that the port is on.") @Nullable String rail,
    @JsonPropertyDescription("The other node of a pair. Either of the two may be at fault.")
        @Nullable String peer,
    @JsonPropertyDescription("The topology group that it is about.") @Nullable String group,
    @JsonPropertyDescription(
            "Set when only the data that leaves (Outbound) or only the data that arrives (Inbound)"
                + " is affected.")
        @Nullable Direction direction,
    @JsonPropertyDescription("The test that it is about.") @Nullable String test,
    @JsonProperty("switch")
        @JsonPropertyDescription("The switch that it is about, or that the port is cabled to.")
        @Nullable String switchName,
    @JsonPropertyDescription("The port of that switch.") @Nullable String switchPort,
    @JsonPropertyDescription(
            "What else a technician needs to find the part, where it could be read.")
        @Nullable Hardware hardware,
    @JsonPropertyDescription("What was seen, and what was expected.") String message,
    @JsonPropertyDescription("What to do about it.") String remedy,
    @JsonPropertyDescription(
            "For a slow or failed measurement: what was found on its ends that could explain it,"
                + " the likeliest first. Empty if nothing does.")
        @Nullable List<LikelyCause> likelyCauses,
    @JsonPropertyDescription("Where one finding stands for many of one cause: the other places.")
        @Nullable List<Place> likewise) {
  /** The port of a host, that of a switch, or both. */
  public record Place(
      @JsonPropertyDescription("The node.") @Nullable String node,
      @JsonPropertyDescription("The RDMA device on that node.") @Nullable String device,
      @JsonPropertyDescription("The port of that device.") @Nullable Integer port,
      @JsonProperty("switch") @JsonPropertyDescription("The switch.") @Nullable String switchName,
      @JsonPropertyDescription("The port of that switch.") @Nullable String switchPort) {
    public static Place of(Finding finding) {
      return new Place(
          finding.node, finding.device, finding.port, finding.switchName, finding.switchPort);
    }
  }

  /** Another finding, which may be the cause of this one. */
  public record LikelyCause(
      @JsonPropertyDescription("That finding's reason.") String reason,
      @JsonPropertyDescription("The node where it was found.") @Nullable String node,
      @JsonPropertyDescription("The RDMA device on that node.") @Nullable String device,
      @JsonPropertyDescription("What was seen there.") String message) {}

  /** The labels on the parts that a finding is about. */
  public record Hardware(
      @JsonPropertyDescription("The card's model.") @Nullable String card,
      @JsonPropertyDescription("The card's serial number.") @Nullable String serialNumber,
      @JsonPropertyDescription("The slot that the card is in, as the firmware names it.")
          @Nullable String pciSlot,
      @JsonPropertyDescription("The card's PCI address.") @Nullable String pciAddress,
      @JsonPropertyDescription("The serial number of the cable or module in the card.")
          @Nullable String cableSerialNumber,
      @JsonPropertyDescription(
              "The switch at the other end of the cable. A router that gave no name has its address"
                  + " here.")
          @Nullable String peerSwitch,
      @JsonPropertyDescription("The port of that switch.") @Nullable String peerSwitchPort) {

    /** For a cable between two switches. */
    public static Hardware ofFarEnd(String peerSwitch, @Nullable String peerSwitchPort) {
      return new Hardware(null, null, null, null, null, peerSwitch, peerSwitchPort);
    }
  }

  public Finding explained(String message, String remedy, @Nullable List<LikelyCause> causes) {
    return with(message, remedy, causes, likewise);
  }

  /** This finding as one that stands for others too. */
  public Finding standingFor(List<Finding> others) {
    return with(message, remedy, likelyCauses, others.stream().map(Place::of).toList());
  }

  /** The same with no more than the first few of the places that it stands for. */
  public Finding withAtMostPlaces(int count) {
    return likewise == null
        ? this
        : with(message, remedy, likelyCauses, likewise.stream().limit(count).toList());
  }

  private Finding with(
      String message,
      String remedy,
      @Nullable List<LikelyCause> causes,
      @Nullable List<Place> places) {
    return new Finding(
        severity,
        reason,
        node,
        device,
        port,
        rail,
        peer,
        group,
        direction,
        test,
        switchName,
        switchPort,
        hardware,
        message,
        remedy,
        causes,
        places);
  }

  public Finding withRemedy(String remedy) {
    return explained(message, remedy, likelyCauses);
  }

  public Finding at(
      @Nullable String switchName, @Nullable String switchPort, @Nullable Hardware hardware) {
    return new Finding(
        severity,
        reason,
        node,
        device,
        port,
        rail,
        peer,
        group,
        direction,
        test,
        switchName,
        switchPort,
        hardware,
        message,
        remedy,
        likelyCauses,
        likewise);
  }

  /** From the most severe to the least. */
  public enum Severity {
    Failure,
    Warning,
    Info
  }

  /** The direction of the data, as seen from the component at fault. */
  public enum Direction {
    Outbound,
    Inbound
  }
}
