package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.units.Rate;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.input.FieldErrors;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Validates the rails that a spec declares, and fills in their defaults. */
final class RailResolver {
  static final String PCI_ADDRESS = "(\\p{XDigit}{4,8}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]";

  private static final String DNS_NAME = "[a-z0-9]([-a-z0-9.]*[a-z0-9])?";
  private static final Set<Integer> MTUS = Set.of(256, 512, 1024, 2048, 4096);

  private RailResolver() {}

  static List<Rail> resolve(List<RailSpec> specs, Policy policy, FieldErrors errors) {
    var names = new HashSet<String>();
    var rails = new ArrayList<Rail>();
    for (int position = 0; position < specs.size(); position++) {
      FieldErrors here = errors.in("rails", position);
      Rail rail = resolve(position, specs.get(position), policy, here);
      here.claimName(rail.name(), names, "rails");
      rails.add(rail);
    }
    return List.copyOf(rails);
  }

  private static Rail resolve(int position, RailSpec spec, Policy policy, FieldErrors errors) {
    if (spec.mtu() != null && !MTUS.contains(spec.mtu())) {
      errors
          .in("mtu")
          .add(
              "%d is not an RDMA MTU. Use 256, 512, 1024, 2048 or 4096: an Ethernet MTU of 1500 gives 1024, and 9000 gives 4096."
                  .formatted(spec.mtu()));
    }
    checkNames(spec, errors);
    String subnet = spec.match() == null ? null : spec.match().subnet();
    boolean namesSource = spec.resourceName() != null || spec.claimTemplate() != null;
    return new Rail(
        position,
        requireNonNullElse(spec.name(), Rail.defaultName(position)),
        spec,
        namesSource ? spec.resourceName() : policy.resourceName(),
        errors.parse("match.subnet", subnet, RailResolver::parseSubnet).orElse(null),
        errors.parse("linkRate", spec.linkRate(), RailResolver::linkRateGbps).orElse(null));
  }

  private static void checkNames(RailSpec spec, FieldErrors errors) {
    // A resource name with no prefix could be cpu or memory, and would change the pod's requests.
    checkPattern(
        spec.resourceName(),
        DNS_NAME + "/[A-Za-z0-9]([-\\w.]*[A-Za-z0-9])?",
        "rdma/hca_shared_devices_a",
        errors.in("resourceName"));
    checkPattern(
        spec.attachment(),
        "(" + DNS_NAME + "/)?" + DNS_NAME,
        "netops/rail0",
        errors.in("attachment"));
    checkPattern(spec.claimTemplate(), DNS_NAME, "rail0-claim", errors.in("claimTemplate"));
    if (spec.match() != null) {
      checkPattern(
          spec.match().pciAddress(), PCI_ADDRESS, "0000:3b:00.0", errors.in("match.pciAddress"));
    }
  }

  private static void checkPattern(
      @Nullable String value, String regex, String example, FieldErrors errors) {
    errors.addIf(
        value != null && !value.matches(regex),
        "\"%s\" is not of the right form. Write it like %s.".formatted(value, example));
  }

  private static double linkRateGbps(String text) {
    if (Rate.parseBandwidth(text) instanceof Rate.Gbps(double gbps)) {
      return gbps;
    }
    throw new IllegalArgumentException(
        "\"%s\" is not a link's rate. Write it like 400Gb/s.".formatted(text));
  }

  private static IpAddress parseSubnet(String text) {
    String[] parts = text.strip().split("/", 2);
    try {
      byte[] address = InetAddress.ofLiteral(parts[0]).getAddress();
      int prefixLength = parts.length == 2 ? Integer.parseInt(parts[1]) : -1;
      if (prefixLength >= 0 && prefixLength <= address.length * Byte.SIZE) {
        return new IpAddress(IpAddress.text(address), prefixLength, "");
      }
    } catch (IllegalArgumentException malformed) {
      // The error below covers this too.
    }
    throw new IllegalArgumentException(
        "\"%s\" is not a subnet. Write it like 10.1.0.0/16 or fd00:1::/48.".formatted(text));
  }
}
