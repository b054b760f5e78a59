package io.rdmabench.cli;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.cli.cluster.BenchmarkClient;
import io.rdmabench.cli.input.NamedTests;
import io.rdmabench.cli.plugin.ClusterCommand;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.report.Format;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Completes the last of some words, in the protocol by which kubectl asks its plugins: a line for
 * each candidate, then a directive.
 */
final class Completions {
  private static final String FILES_TOO = ":0";
  private static final String NO_FILES = ":4";

  private final CommandLine root;
  private final List<String> before;
  private final String typed;
  private CommandSpec command;
  private @Nullable OptionSpec awaitingValue;
  private int positionals;

  private Completions(CommandLine root, List<String> words) {
    this.root = root;
    before = words.subList(0, Math.max(0, words.size() - 1));
    typed = words.isEmpty() ? "" : words.getLast();
    command = root.getCommandSpec();
    before.forEach(this::skipWord);
  }

  static List<String> of(CommandLine root, List<String> words) {
    return new Completions(root, words).candidates();
  }

  private void skipWord(String word) {
    CommandLine next = command.subcommands().get(word);
    if (awaitingValue != null) {
      // bash makes three words of --output=json.
      awaitingValue = word.equals("=") ? awaitingValue : null;
    } else if (word.startsWith("-") && word.length() > 1) {
      awaitingValue =
          Optional.ofNullable(command.optionsMap().get(word))
              .filter(option -> option.arity().min() > 0)
              .orElse(null);
    } else if (next != null) {
      command = next.getCommandSpec();
    } else {
      positionals++;
    }
  }

  private List<String> candidates() {
    if (awaitingValue != null) {
      return valuesOf(awaitingValue);
    } else if (typed.startsWith("-")) {
      return matching(
          command.options().stream()
              .filter(option -> !option.hidden())
              .map(option -> described(option.longestName(), option.description())),
          NO_FILES);
    } else if (!command.subcommands().isEmpty()) {
      return matching(
          command.subcommands().entrySet().stream()
              .filter(entry -> !entry.getValue().getCommandSpec().usageMessage().hidden())
              .map(
                  sub ->
                      described(
                          sub.getKey(),
                          sub.getValue().getCommandSpec().usageMessage().description())),
          NO_FILES);
    }
    return command.positionalParameters().stream()
        .filter(parameter -> parameter.index().contains(positionals))
        .findFirst()
        .map(this::valuesOf)
        .orElse(List.of(NO_FILES));
  }

  private List<String> valuesOf(ArgSpec argument) {
    if (argument.type().isEnum()) {
      boolean plainOnly = argument.type() == Format.class && argument.converters().length == 0;
      return matching(
          (plainOnly ? Format.PLAIN.stream() : Stream.of(argument.type().getEnumConstants()))
              .map(value -> value.toString().toLowerCase(Locale.ROOT)),
          NO_FILES);
    }
    return switch (argument.paramLabel()) {
      case "BENCHMARK" -> matching(benchmarks(), NO_FILES);
      case "EARLIER", "LATER" -> matching(benchmarks(), FILES_TOO);
      case "TEST" -> matching(NamedTests.usual(), NO_FILES);
      case "PATTERN" ->
          matching(
              StreamSupport.stream(argument.completionCandidates().spliterator(), false), NO_FILES);
      case "FILE", "DIR" -> List.of(FILES_TOO);
      default -> List.of(NO_FILES);
    };
  }

  /** Asks the cluster that the words so far choose. A shell is no place for its errors. */
  private Stream<String> benchmarks() {
    try {
      CommandLine line = command.commandLine();
      line.getCommandSpec().parser().collectErrors(true);
      root.parseArgs(
          Stream.concat(
                  before.stream().filter(word -> !word.equals("=")),
                  Stream.of("--request-timeout=2s"))
              .toArray(String[]::new));
      try (KubernetesClient client = line.<ClusterCommand>getCommand().client()) {
        return new BenchmarkClient(client).names().stream();
      }
    } catch (KubernetesClientException | InvalidInputException | ParameterException e) {
      return Stream.empty();
    }
  }

  private List<String> matching(Stream<String> candidates, String directive) {
    return Stream.concat(
            candidates.filter(candidate -> candidate.startsWith(typed)), Stream.of(directive))
        .toList();
  }

  private static String described(String word, String[] description) {
    return word + "\t" + String.join(" ", description).replace("%%", "%");
  }
}
