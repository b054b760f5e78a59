package io.rdmabench.cli.output;

import static java.util.stream.Collectors.joining;

import io.rdmabench.cli.command.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Writes a command of this program so that a shell runs it as printed. */
public record ShellLine(CommandLine parsed) {
  /** The command as the user gave it. */
  public String asTyped() {
    return of(arguments().stream());
  }

  public List<String> arguments() {
    return parsed.getCommandSpec().root().commandLine().getParseResult().originalArgs();
  }

  /** These words, followed by those of the named options that the user gave. */
  public String repeating(List<String> words, List<String> options) {
    var all = new ArrayList<>(words);
    for (OptionSpec given : new LinkedHashSet<>(parsed.getParseResult().matchedOptions())) {
      String name = given.longestName();
      if (options.contains(name)) {
        given.originalStringValues().forEach(value -> all.add(name + "=" + value));
        if (given.originalStringValues().isEmpty()) {
          all.add(name);
        }
      }
    }
    return of(all.stream());
  }

  private String of(Stream<String> words) {
    return program() + " " + words.map(ShellLine::quote).collect(joining(" "));
  }

  /** Its path, unless its name alone finds this very release. */
  private String program() {
    String name = parsed.getCommandSpec().root().name();
    Path launcher = Installation.launcher();
    return name.startsWith("kubectl ")
            || !Files.exists(launcher)
            || Installation.onPath(name).filter(found -> isSame(found, launcher)).isPresent()
        ? name
        : quote(launcher.toString());
  }

  private static boolean isSame(Path one, Path other) {
    try {
      return Files.isSameFile(one, other);
    } catch (IOException e) {
      return false;
    }
  }

  private static String quote(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
