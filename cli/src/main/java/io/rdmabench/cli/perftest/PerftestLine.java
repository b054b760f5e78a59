package io.rdmabench.cli.perftest;

import static java.util.stream.Collectors.joining;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.input.Spelling;
import io.rdmabench.runner.perftest.ServerFlags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The arguments of {@code run}, with perftest's flags turned into ours.
 *
 * @param arguments what the command then parses
 * @param pasted whether they name one of perftest's programs, such as ib_write_bw
 * @param peerPort that of -p
 * @param notes what was changed in a way that the user would not expect
 * @param refusal names every flag that is unknown or cannot be honoured
 */
public record PerftestLine(
    List<String> arguments,
    boolean pasted,
    @Nullable Integer peerPort,
    ServerFlags serverFlags,
    List<String> notes,
    @Nullable String refusal) {
  public static final PerftestLine EMPTY =
      new PerftestLine(List.of(), false, null, ServerFlags.NONE, List.of(), null);

  /** This host's ports are read only for --pkey_index. */
  public static PerftestLine read(
      List<String> given, Map<String, OptionSpec> ours, Supplier<List<Port>> localPorts) {
    var scanner = new FlagScanner(given, ours);
    List<String> words = scanner.words;
    var to = new Translation(words.isEmpty() ? "" : words.getFirst(), scanner.flags, localPorts);
    for (GivenFlag flag : to.flagsInForce()) {
      PerftestOption option = flag.option();
      boolean isOurs = ours.containsKey(flag.name());
      if (option == null && isOurs) {
        to.keep(flag);
      } else if (option == null) {
        to.refuse(flag, unknown(flag, ours.keySet()));
      } else if (!isOurs && option.takesValue() == (flag.value() == null)) {
        to.refuse(flag, option.takesValue() ? "It needs a value." : "It takes no value.");
      } else {
        option.rule().apply(to, flag);
      }
    }
    var arguments = new ArrayList<String>();
    if (!words.isEmpty()) {
      arguments.add(to.test());
      arguments.addAll(words.subList(1, words.size()));
    }
    arguments.addAll(to.arguments);
    return new PerftestLine(
        arguments,
        to.isPasted(),
        to.peerPort,
        serverFlags(to),
        List.copyOf(to.notes),
        refusal(to.refusals));
  }

  private static String unknown(GivenFlag flag, Set<String> ours) {
    List<String> known =
        Stream.concat(
                ours.stream(),
                PerftestOptions.ALL.stream().flatMap(option -> option.names().stream()))
            .filter(name -> name.startsWith("--"))
            .toList();
    return "Neither rdmabench nor perftest has it. "
        + Spelling.guess(flag.name().replaceFirst("=.*", ""), known)
            .orElse("See rdmabench run --help.");
  }

  private static @Nullable String refusal(Map<String, List<String>> refusals) {
    int count = refusals.values().stream().mapToInt(List::size).sum();
    return count == 0
        ? null
        : refusals.entrySet().stream()
            .map(each -> "\n  %s: %s".formatted(String.join(", ", each.getValue()), each.getKey()))
            .collect(
                joining(
                    "",
                    count == 1
                        ? "This flag cannot be honoured. Change it, or leave it out:"
                        : "These %d flags cannot be honoured. Change them, or leave them out:"
                            .formatted(count),
                    ""));
  }

  private static ServerFlags serverFlags(Translation to) {
    return new ServerFlags(
        to.has("-a"),
        to.has("--run_infinitely"),
        count(to, "-D"),
        count(to, "-n"),
        to.has("--report_gbits"),
        to.has("--no_enhanced_reorder"));
  }

  private static @Nullable Integer count(Translation to, String name) {
    return to.find(name)
        .map(flag -> flag.number().orElse(0))
        .filter(count -> count > 0)
        .orElse(null);
  }
}
