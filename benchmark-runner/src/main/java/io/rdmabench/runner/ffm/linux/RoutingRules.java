package io.rdmabench.runner.ffm.linux;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The IPv4 routing rules, as {@code ip rule} lists them. Constants are from linux/fib_rules.h. */
public final class RoutingRules {
  static final int RTM_GETRULE = 34;
  static final int FRA_SRC = 2;

  private RoutingRules() {}

  @Struct("fib_rule_hdr")
  interface FibRuleHdr {
    int BYTES = 12;
    StructField FAMILY = new StructField("family", 0, 1);
    StructField SOURCE_BITS = new StructField("src_len", 2, 1);
  }

  /** Returns the sources that have a rule of their own, if the kernel answers. */
  public static Optional<List<IpAddress>> sources() {
    byte[] request = new byte[FibRuleHdr.BYTES];
    request[FibRuleHdr.FAMILY.offset()] = InetSockets.AF_INET;
    try (var scope = new NativeScope()) {
      List<ByteBuffer> rules =
          new Netlink(scope, Netlink.NETLINK_ROUTE)
              .request(RTM_GETRULE, Netlink.NLM_F_DUMP, request);
      return Optional.of(rules.stream().flatMap(RoutingRules::sourceOf).toList());
    } catch (MeasurementException unsupported) {
      return Optional.empty();
    }
  }

  static Stream<IpAddress> sourceOf(ByteBuffer rule) {
    if (rule.limit() < FibRuleHdr.BYTES) {
      return Stream.empty();
    }
    int prefixLength = rule.get(FibRuleHdr.SOURCE_BITS.offset());
    ByteBuffer attributes = rule.slice(FibRuleHdr.BYTES, rule.limit() - FibRuleHdr.BYTES);
    return new NetlinkAttributes(attributes.order(ByteOrder.nativeOrder()))
        .values(FRA_SRC)
        .filter(source -> source.limit() == Integer.BYTES)
        .map(
            source -> {
              byte[] address = new byte[Integer.BYTES];
              source.get(address);
              return new IpAddress(IpAddress.text(address), prefixLength, "");
            });
  }
}
