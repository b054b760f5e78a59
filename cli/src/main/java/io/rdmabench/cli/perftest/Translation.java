package io.rdmabench.cli.perftest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.host.PartitionKeys;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds our own arguments from the given flags, by the rules that {@link PerftestOptions} names.
 * Where perftest lets one flag override another, so does a line that names one of its programs.
 */
final class Translation {
  private static final Pattern PROGRAM = Pattern.compile("(?:.*/)?ib_(\\w+_(?:bw|lat))");
  private static final String BARE_NUMBER = "[0-9.]+";
  private static final int MAX_TRAFFIC_CLASS = 255;
  private static final int MAX_PORT = 0xffff;
  private static final int DEFAULT_TX_DEPTH = 128;

  final List<String> arguments = new ArrayList<>();
  final Set<String> notes = new LinkedHashSet<>();

  /** The flags that cannot be honoured, under what is said of them. */
  final Map<String, List<String>> refusals = new LinkedHashMap<>();

  @Nullable Integer peerPort;

  private final List<GivenFlag> flags;
  private final Supplier<List<Port>> localPorts;
  private final boolean pasted;
  private String test;

  /** The test is empty if the line names none. */
  Translation(String test, List<GivenFlag> flags, Supplier<List<Port>> localPorts) {
    this.flags = flags;
    this.localPorts = localPorts;
    Matcher program = PROGRAM.matcher(test);
    pasted = program.matches();
    this.test = pasted ? program.group(1).replace('_', '-') : test;
  }

  /** Whether the line names one of perftest's programs. */
  boolean isPasted() {
    return pasted;
  }

  String test() {
    return test;
  }

  boolean has(String name) {
    return flags.stream().anyMatch(flag -> flag.is(name));
  }

  /** The last use of a flag counts. */
  Optional<GivenFlag> find(String name) {
    return flags.reversed().stream().filter(flag -> flag.is(name)).findFirst();
  }

  /** In perftest a flag replaces its earlier use, where one of ours would add to a list. */
  List<GivenFlag> flagsInForce() {
    var kept = new ArrayList<GivenFlag>();
    for (GivenFlag flag : flags) {
      kept.removeIf(earlier -> pasted && flag.repeats(earlier));
      kept.add(flag);
    }
    return kept;
  }

  boolean postsReceives() {
    return test.matches("(send|write-with).*") || has("--write_with_imm");
  }

  void add(String name, @Nullable String value) {
    arguments.add(value == null ? name : name + "=" + value);
  }

  void keep(GivenFlag flag) {
    add(flag.name(), flag.value());
  }

  void refuse(GivenFlag flag) {
    refuse(flag, requireNonNull(flag.option()).markdown().replace("`", ""));
  }

  void refuse(GivenFlag flag, String why) {
    refusals.computeIfAbsent(why, _ -> new ArrayList<>()).add(flag.toString());
  }

  void size(GivenFlag flag) {
    keepUnless(has("-a"), flag, "-a overrides it, as in perftest.");
  }

  /** perftest ends a sweep of datagrams at the MTU, which is not known before the ports are. */
  void allSizes(GivenFlag flag) {
    if (pasted && find("-c").filter(given -> given.text().equalsIgnoreCase("UD")).isPresent()) {
      int largest =
          find("-m")
              .map(mtu -> mtu.number().orElse(0))
              .filter(mtu -> mtu > 1 && mtu <= Port.LARGEST_MTU_BYTES)
              .orElse(1024);
      add(
          "-s",
          IntStream.iterate(2, size -> size <= largest, size -> 2 * size)
              .mapToObj(String::valueOf)
              .collect(joining(",")));
      notes.add("On UD, -a ends at %d B. For another MTU, give -m.".formatted(largest));
    } else {
      keep(flag);
    }
  }

  void iterations(GivenFlag flag) {
    if (has("-D") || has("--run_infinitely")) {
      keepUnless(true, flag, "a duration overrides it, as in perftest.");
    } else {
      keepUnless(has("-b"), flag, "both directions must run for the same time, which -D sets.");
    }
  }

  void signalEvery(GivenFlag flag) {
    int depth =
        find("-t").map(given -> given.number().orElse(DEFAULT_TX_DEPTH)).orElse(DEFAULT_TX_DEPTH);
    if (pasted && flag.number().orElse(0) > depth) {
      add("-Q", String.valueOf(depth));
      notes.add("%s is lowered to the send queue's %d, as in perftest.".formatted(flag, depth));
    } else {
      keep(flag);
    }
  }

  void unlessRdmaCm(GivenFlag flag) {
    keepUnless(has("-R"), flag, "with -R the kernel chooses, as in perftest.");
  }

  void transport(GivenFlag flag) {
    if (flag.text().matches("(?i)XRC|DC|SRD")) {
      refuse(flag, "The transports here are RC, UC, UD and TCP.");
    } else {
      keep(flag);
    }
  }

  /** Our -o takes a format, and never a number. */
  void outstandingReads(GivenFlag flag) {
    add(flag.number().isPresent() ? "--outs" : flag.name(), flag.value());
  }

  /** Our -f takes a file, which cannot go with a test. */
  void margin(GivenFlag flag) {
    if (flag.name().equals("-f") && (test.isEmpty() || flag.number().isEmpty())) {
      keep(flag);
    }
  }

  /** Our --output takes a format. */
  void output(GivenFlag flag) {
    if (flag.text().matches("bandwidth|message_rate|latency")) {
      refuse(flag);
    } else {
      keep(flag);
    }
  }

  void port(GivenFlag flag) {
    number(flag, MAX_PORT).ifPresent(port -> peerPort = port);
  }

  void trafficClass(GivenFlag flag) {
    if (flag.is("--tclass") && has("-R") && (pasted || has("-T"))) {
      leaveOut(flag, "with -R only -T sets the class, as in perftest.");
      return;
    }
    number(flag, MAX_TRAFFIC_CLASS)
        .ifPresent(
            value -> {
              add("--dscp", String.valueOf(value / 4));
              if (value % 4 != 0) {
                notes.add(
                    "%s is DSCP %d. Its two bits for ECN are left to the card."
                        .formatted(flag, value / 4));
              }
            });
  }

  /** The first key is the default. Any other is looked up, since the peer's table may differ. */
  void partitionIndex(GivenFlag flag) {
    int index = number(flag, MAX_PORT).orElse(0);
    if (index == 0) {
      return;
    } else if (has("-R")) {
      leaveOut(flag, "with -R the kernel chooses, as in perftest.");
      return;
    } else if (has("--hosts") || has("--hostfile") || has("--slurm")) {
      refuse(flag, "An index may hold another key on each host. Give the key, like --pkey 0x8001.");
      return;
    }
    List<Integer> keys =
        localPorts.get().stream()
            .filter(
                port -> allows("-d", port.device()) && allows("-i", String.valueOf(port.port())))
            .filter(port -> index < port.partitionKeys().size())
            .map(port -> port.partitionKeys().get(index))
            .filter(key -> (key & PartitionKeys.PARTITION_MASK) != 0)
            .distinct()
            .toList();
    if (keys.size() == 1) {
      add("--pkey", "0x%04x".formatted(keys.getFirst()));
    } else {
      refuse(
          flag,
          "This host has %s at that index. Choose a port with -d and -i, or give the key, like --pkey 0x8001."
              .formatted(keys.isEmpty() ? "no key" : "several keys"));
    }
  }

  void writeWithImmediate(GivenFlag flag) {
    changeOperation(flag, "write", "write-with-immediate");
  }

  void atomicType(GivenFlag flag) {
    switch (flag.text()) {
      case "CMP_AND_SWAP" -> changeOperation(flag, "atomic", "compare-swap");
      case "FETCH_AND_ADD" -> changeOperation(flag, "atomic", "fetch-add");
      default -> refuse(flag, "Write CMP_AND_SWAP or FETCH_AND_ADD.");
    }
  }

  void minBandwidth(GivenFlag flag) {
    add("--min-bandwidth", flag.text() + (has("--report_gbits") ? "Gb/s" : "MiB/s"));
  }

  void rateLimit(GivenFlag flag) {
    boolean bare =
        find("--rate_limit").filter(limit -> limit.text().matches(BARE_NUMBER)).isPresent();
    if (flag.is("--rate_units")) {
      if (!bare || !flag.text().matches("[Mgp]")) {
        refuse(flag, "It is M, g or p, and goes with a --rate_limit that has no unit.");
      }
    } else if (bare && (pasted || has("--rate_units"))) {
      String unit =
          switch (find("--rate_units").map(GivenFlag::text).orElse("g")) {
            case "M" -> "MiB/s";
            case "p" -> "/s";
            default -> "Gb/s";
          };
      add("--rate-limit", flag.text() + unit);
      notes.add("The CPU paces all queue pairs together to %s%s.".formatted(flag.text(), unit));
    } else {
      keep(flag);
    }
  }

  void endless(GivenFlag flag) {
    add("--burn-in", "24h");
    notes.add("%s ends after 24 hours. Ctrl-C ends it sooner, with a report.".formatted(flag));
  }

  void jsonFile(GivenFlag flag) {
    if (flag.is("--out_json_file") || !has("--out_json_file")) {
      add("-o", "json");
      add("--output-file", requireNonNullElse(flag.value(), "perftest_out.json"));
      notes.add("The JSON file has rdmabench's fields, and not perftest's.");
    }
  }

  private void changeOperation(GivenFlag flag, String from, String to) {
    if (test.matches(from + "-(bw|lat)")) {
      test = test.replace(from, to);
    } else if (!test.startsWith(to)) {
      refuse(flag, "It goes with ib_%s_bw and ib_%1$s_lat.".formatted(from));
    }
  }

  private void keepUnless(boolean overridden, GivenFlag flag, String why) {
    if (pasted && overridden) {
      leaveOut(flag, why);
    } else {
      keep(flag);
    }
  }

  private void leaveOut(GivenFlag flag, String why) {
    notes.add("%s is left out: %s".formatted(flag, why));
  }

  private boolean allows(String name, String value) {
    return find(name).map(flag -> flag.text().equals(value)).orElse(true);
  }

  private OptionalInt number(GivenFlag flag, int max) {
    int value = flag.number().orElse(-1);
    if (value < 0 || value > max) {
      refuse(flag, "Write a whole number from 0 to %d.".formatted(max));
      return OptionalInt.empty();
    }
    return OptionalInt.of(value);
  }
}
