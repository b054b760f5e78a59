package io.rdmabench.runner.stdio;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.host.HostReader;
import io.rdmabench.runner.host.system.SystemFiles;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the address at which the other runners call this one. The name that the user gave may be
 * an alias that only the starting machine knows.
 */
final class OwnAddress {
  private OwnAddress() {}

  /** The first of these that fits: where ssh arrived, the host's names, the default route, any. */
  static InetAddress choose(String node, @Nullable String networkInterface) {
    if (networkInterface != null) {
      return addressesOf(networkInterface::equals)
          .findFirst()
          .orElseThrow(
              () ->
                  MeasurementException.setup(
                      "It has no interface %s that is up and has an address."
                          .formatted(networkInterface),
                      "Give --control-interface a name that all hosts have."));
    }
    Set<InetAddress> own = addressesOf(_ -> true).collect(toSet());
    Optional<String> hostname = new HostReader(SystemFiles.LIVE).hostname();
    return Stream.of(sshdAddress(), Optional.of(node), hostname)
        .flatMap(Optional::stream)
        .flatMap(OwnAddress::resolve)
        .filter(own::contains)
        .findFirst()
        .or(() -> addressesOf(OwnAddress::hasDefaultRoute).findFirst())
        .or(() -> addressesOf(_ -> true).findFirst())
        .orElse(InetAddress.getLoopbackAddress());
  }

  /** sshd's variable holds the client's address and port, and then the server's. */
  static Optional<String> sshdAddress() {
    return Optional.ofNullable(System.getenv("SSH_CONNECTION"))
        .flatMap(words -> Stream.of(words.split(" ", -1)).skip(2).findFirst());
  }

  private static Stream<InetAddress> resolve(String name) {
    try {
      return Stream.of(InetAddress.getAllByName(name));
    } catch (UnknownHostException e) {
      return Stream.empty();
    }
  }

  private static boolean hasDefaultRoute(String networkInterface) {
    return SystemFiles.LIVE.field("proc/net/route", networkInterface + "\t00000000\t").isPresent();
  }

  /** Those that another host could call, IPv4 first. */
  private static Stream<InetAddress> addressesOf(Predicate<String> isWanted) {
    try {
      var addresses = new ArrayList<InetAddress>();
      for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
        if (isWanted.test(each.getName()) && each.isUp()) {
          each.inetAddresses().forEach(addresses::add);
        }
      }
      return addresses.stream()
          .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
          .sorted(comparing(address -> !(address instanceof Inet4Address)));
    } catch (SocketException noInterfaces) {
      return Stream.empty();
    }
  }
}
