package io.rdmabench.analysis.plan;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.units.Rate;
import io.rdmabench.model.host.IpAddress;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks declared rails. */
final class RailResolver {
  static final String PCI_ADDRESS = "(\\p{XDigit}{4,8}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]";

  private static final String DNS_NAME = "[a-z0-9]([-a-z0-9.]*[a-z0-9])?";
  private static final Set<Integer> MTUS = Set.of(256, 512, 1024, 2048, 4096);

  private RailResolver() {}

  static List<Rail> resolve(List<RailSpec> specs, Policy policy, FieldErrors mistakes) {
    var names = new HashSet<String>();
    return IntStream.range(0, specs.size())
        .mapToObj(
            position -> {
              RailSpec spec = specs.get(position);
              FieldErrors here = mistakes.in("rails", position);
              String name = requireNonNullElse(spec.name(), Rail.defaultName(position));
              here.addIf(
                  !names.add(name),
                  "two rails are called %s. Give each a name of its own.".formatted(name));
              here.in("mtu")
                  .addIf(
                      spec.mtu() != null && !MTUS.contains(spec.mtu()),
                      "%d is not an RDMA MTU. Use 256, 512, 1024, 2048 or 4096: an Ethernet MTU of 1500 gives 1024, and 9000 gives 4096."
                          .formatted(spec.mtu()));
              checkNames(spec, here);
              String resource =
                  spec.resourceName() != null || spec.claimTemplate() != null
                      ? spec.resourceName()
                      : policy.resourceName();
              return new Rail(
                  position,
                  name,
                  spec,
                  resource,
                  spec.match() == null
                      ? null
                      : subnet(spec.match().subnet(), here.in("match.subnet")),
                  here.in("linkRate")
                      .parse(spec.linkRate(), RailResolver::linkRateGbps)
                      .orElse(null));
            })
        .toList();
  }

  private static void checkNames(RailSpec spec, FieldErrors mistakes) {
    // Without its prefix a name could be cpu or memory, and change what the pod is given.
    checkForm(
        spec.resourceName(),
        DNS_NAME + "/[A-Za-z0-9]([-\\w.]*[A-Za-z0-9])?",
        "rdma/hca_shared_devices_a",
        mistakes.in("resourceName"));
    checkForm(
        spec.attachment(),
        "(" + DNS_NAME + "/)?" + DNS_NAME,
        "netops/rail0",
        mistakes.in("attachment"));
    checkForm(spec.claimTemplate(), DNS_NAME, "rail0-claim", mistakes.in("claimTemplate"));
    if (spec.match() != null) {
      checkForm(
          spec.match().pciAddress(), PCI_ADDRESS, "0000:3b:00.0", mistakes.in("match.pciAddress"));
    }
  }

  private static void checkForm(
      @Nullable String value, String form, String example, FieldErrors mistakes) {
    mistakes.addIf(
        value != null && !value.matches(form),
        "\"%s\" is not of the right form. Write it like %s.".formatted(value, example));
  }

  private static double linkRateGbps(String text) {
    if (Rate.parseBandwidth(text) instanceof Rate.Gbps(double gbps)) {
      return gbps;
    }
    throw new IllegalArgumentException(
        "\"%s\" is not a link's rate. Write it like 400Gb/s.".formatted(text));
  }

  private static @Nullable IpAddress subnet(@Nullable String text, FieldErrors mistakes) {
    if (text == null) {
      return null;
    }
    String[] parts = text.strip().split("/", 2);
    try {
      byte[] address = InetAddress.ofLiteral(parts[0]).getAddress();
      int prefixLength = parts.length == 2 ? Integer.parseInt(parts[1]) : -1;
      if (prefixLength >= 0 && prefixLength <= address.length * Byte.SIZE) {
        return new IpAddress(IpAddress.text(address), prefixLength, "");
      }
    } catch (IllegalArgumentException malformed) {
      // One message serves every way of getting it wrong.
    }
    mistakes.add(
        "\"%s\" is not a subnet. Write it like 10.1.0.0/16 or fd00:1::/48.".formatted(text));
    return null;
  }
}
