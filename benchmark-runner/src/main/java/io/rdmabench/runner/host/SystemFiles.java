package io.rdmabench.runner.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads sysfs and procfs under a root. A file that is missing, unreadable or odd gives no value.
 */
public record SystemFiles(Path root) {
  public static final SystemFiles LIVE = new SystemFiles(Path.of("/"));

  public Path path(String relative) {
    return root.resolve(relative);
  }

  public Optional<String> text(String relative) {
    // Not Files.readString: these files lie about their size, and some end in a NUL.
    try (InputStream file = Files.newInputStream(path(relative))) {
      return Optional.of(new String(file.readAllBytes(), UTF_8).trim());
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** The number that a file starts with, such as 16.0 in {@code 16.0 GT/s PCIe}. */
  public Optional<Double> number(String relative) {
    return text(relative)
        .map(SystemFiles::firstWord)
        .filter(word -> word.matches("-?[0-9]+(\\.[0-9]+)?"))
        .map(Double::valueOf);
  }

  /** The first word after a key, in a file of one key a line. */
  public Optional<String> field(String relative, String key) {
    return text(relative)
        .flatMap(text -> text.lines().filter(line -> line.startsWith(key)).findFirst())
        .map(line -> firstWord(line.substring(key.length())));
  }

  public Optional<Long> numericField(String relative, String key) {
    return field(relative, key).filter(word -> word.matches("[0-9]{1,18}")).map(Long::valueOf);
  }

  public List<String> list(String relative) {
    try (Stream<Path> entries = Files.list(path(relative))) {
      return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  public Optional<Path> resolved(String relative) {
    try {
      return Optional.of(path(relative).toRealPath());
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private static String firstWord(String text) {
    return text.strip().split("\\s+", 2)[0];
  }
}
