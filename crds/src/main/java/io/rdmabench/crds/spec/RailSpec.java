package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import org.jspecify.annotations.Nullable;

/** A rail: one port on every node, and the settings for sending on it. */
public record RailSpec(
    @JsonPropertyDescription(
            "Names the rail in results: lower-case letters, digits and hyphens. Default: rail0,"
                + " rail1 and so on.")
        @Pattern(StringFormat.SHORT_NAME_PATTERN) @Size(max = StringFormat.MAX_SHORT_NAME_LENGTH) @Nullable String name,
    @JsonPropertyDescription(
            "The device plugin's resource that each runner pod requests, such as"
                + " rdma/hca_shared_devices_a. Default: the chart's runner.resourceName.")
        @Size(min = 1, max = 316) @Nullable String resourceName,
    @JsonPropertyDescription(
            "Which port of a node this is. Default: an active port of the card model that gives the"
                + " nodes most bandwidth, or each such port that the rail's own resourceName or"
                + " claimTemplate grants.")
        @Nullable Match match,
    @JsonPropertyDescription(
            "A Multus network attachment, as name or namespace/name. The runner then has a network"
                + " of its own, and uses the port behind this attachment. Default: the host's"
                + " network.")
        @Size(min = 1, max = 317) @Nullable String attachment,
    @JsonPropertyDescription(
            "A ResourceClaimTemplate in the chart's namespace, through which a DRA driver grants"
                + " the port, in place of a device plugin. The runner then has a network of its"
                + " own.")
        @Size(min = 1, max = 253) @Nullable String claimTemplate,
    @JsonPropertyDescription(
            "The data rate that every link should have trained at, such as 400Gb/s. It sets the"
                + " ceiling. Default: that of the same card model on the other nodes.")
        @ValidationRule(value = CelRules.HAS_BANDWIDTH_UNIT, message = CelRules.BANDWIDTH_UNITS)
        @Nullable IntOrString linkRate,
    @JsonPropertyDescription(
            "The RDMA MTU in bytes, which every port must offer: 256, 512, 1024, 2048 or 4096."
                + " Default: the smaller of the two ends' MTUs.")
        @ValidationRule(
            value = "self in [256, 512, 1024, 2048, 4096]",
            message =
                "the RDMA MTU is 256, 512, 1024, 2048 or 4096; an Ethernet MTU of 1500 gives 1024,"
                    + " and 9000 gives 4096")
        @Nullable Integer mtu,
    @JsonPropertyDescription(
            "The index of the source GID. Default on RoCE: the RoCE v2 GID of an address that the"
                + " runner owns, in a family that both ends have.")
        @Min(0) @Max(255) @Nullable Integer gidIndex,
    @JsonPropertyDescription(
            "The DSCP of RoCE packets, 0 to 63; the traffic class is four times this. Default: 0.")
        @Min(0) @Max(63) @Nullable Integer dscp,
    @JsonPropertyDescription("The InfiniBand service level, 0 to 15. Default: 0.") @Min(0) @Max(15) @Nullable Integer serviceLevel,
    @JsonPropertyDescription(
            "The partition key, such as 0x8001, with or without its membership bit. Default: the"
                + " first in the ports' tables, or if that does not let a pair talk, one that"
                + " does.")
        @Min(1) @Max(0xffff) @Nullable Integer partitionKey) {

  public static final RailSpec EMPTY =
      new RailSpec(null, null, null, null, null, null, null, null, null, null, null);
  public static final int MAX_RAILS = 32;

  /** Selects one of a node's ports. */
  public record Match(
      @JsonPropertyDescription("The device's name, as ibv_devices prints it, such as mlx5_0.")
          @Size(min = 1, max = 64) @Nullable String device,
      @JsonPropertyDescription("The device's PCI address, such as 0000:3b:00.0.")
          @Size(min = 1, max = 16) @Nullable String pciAddress,
      @JsonPropertyDescription(
              "A subnet that holds an address of the port, such as 10.1.0.0/16 or fd00:1::/48.")
          @Size(min = 1, max = 64) @Nullable String subnet,
      @JsonPropertyDescription(
              "The port's number on the device, from 1. Default: the first active one.")
          @Min(1) @Max(255) @Nullable Integer port) {}
}
