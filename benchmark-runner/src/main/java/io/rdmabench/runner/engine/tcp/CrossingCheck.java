package io.rdmabench.runner.engine.tcp;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Proves by the interfaces' counters that a measurement's bytes crossed the port under test. */
final class CrossingCheck {
  /** Many drivers copy their counters from the card only every second or two. */
  static final Duration MAX_COUNTER_LAG = Duration.ofSeconds(3);

  private static final double MIN_SHARE = 0.95;
  private static final String INTERFACES = "sys/class/net/";
  private static final String LOWER = "lower_";
  private static final int SENT_BYTES_COLUMN = 8;

  private final SystemFiles files;
  private final RunnerClock clock;
  private final String networkInterface;
  private final List<String> carriers;
  private final Counters.Traffic atStart;

  CrossingCheck(SystemFiles files, RunnerClock clock, String device, String networkInterface) {
    this.files = files;
    this.clock = clock;
    this.networkInterface = networkInterface;
    carriers =
        lowestUnder(networkInterface)
            .distinct()
            .filter(name -> !isOfAnotherCard(name, device))
            .toList();
    atStart = read();
  }

  /** Throws unless the port has carried this payload since the check was made. */
  void require(Counters.Traffic payload, Runnable abortCheck) {
    Instant deadline = clock.instant().plus(MAX_COUNTER_LAG);
    while (true) {
      Counters.Traffic now = read();
      double share =
          Math.min(
              shareOf(now.sent() - atStart.sent(), payload.sent()),
              shareOf(now.received() - atStart.received(), payload.received()));
      if (share >= MIN_SHARE) {
        return;
      } else if (clock.instant().isAfter(deadline)) {
        throw MeasurementException.setup(
            "The counters of its interface %s show only %s of the TCP traffic, so the figure would not be this port's."
                .formatted(networkInterface, Words.percent(Math.max(0, share))),
            "Measure between two hosts. Check that the address is not on a bond or a bridge with"
                + " another card, and with ip route get PEER from ADDRESS that it leaves by this"
                + " interface.");
      }
      abortCheck.run();
      clock.sleep(Duration.ofMillis(50));
    }
  }

  private static double shareOf(long countedBytes, long payloadBytes) {
    return payloadBytes == 0 ? 1 : (double) countedBytes / payloadBytes;
  }

  /** The interfaces at the bottom of a VLAN, a bond or a bridge, or else the interface itself. */
  private Stream<String> lowestUnder(String name) {
    List<String> below =
        files.list(INTERFACES + name).stream()
            .filter(entry -> entry.startsWith(LOWER))
            .map(entry -> entry.substring(LOWER.length()))
            .toList();
    return below.isEmpty() ? Stream.of(name) : below.stream().flatMap(this::lowestUnder);
  }

  /** The second member of a bond that its card offloads has no RDMA device of its own. */
  private boolean isOfAnotherCard(String name, String device) {
    List<String> devices = files.list(INTERFACES + name + "/device/infiniband");
    return !devices.isEmpty() && !devices.contains(device);
  }

  /** Unlike sysfs, this file is always that of our own network namespace. */
  private Counters.Traffic read() {
    var sum = new Counters.Traffic(0, 0);
    for (String line : files.text("proc/self/net/dev").orElse("").lines().toList()) {
      String[] nameAndCounts = line.strip().split(":\\s*", 2);
      if (carriers.contains(nameAndCounts[0])) {
        String[] counts = nameAndCounts[1].split("\\s+", -1);
        sum =
            sum.plus(
                new Counters.Traffic(
                    Long.parseLong(counts[SENT_BYTES_COLUMN]), Long.parseLong(counts[0])));
      }
    }
    return sum;
  }
}
