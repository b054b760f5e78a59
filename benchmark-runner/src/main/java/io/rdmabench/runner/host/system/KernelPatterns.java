package io.rdmabench.runner.host.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.input.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/**
 * The patterns that classify kernel log lines. The first match decides, and an administrator's
 * patterns come before the built-in ones.
 */
record KernelPatterns(List<KindPattern> rules) {
  private static final String FILE = "/etc/rdmabench/kernel-log-patterns";
  private static final String IGNORE = "Ignore";

  /** A pattern and the kind of its lines. Without a kind, its lines are ignored. */
  record KindPattern(KernelLine.@Nullable Kind kind, Pattern pattern) {}

  static KernelPatterns load() {
    String variable = KernelLine.PATTERNS_VARIABLE;
    var rules = new ArrayList<>(parse(requireNonNullElse(System.getenv(variable), ""), variable));
    try (InputStream builtIn =
        requireNonNull(KernelPatterns.class.getResourceAsStream("kernel-log-patterns"))) {
      if (Files.exists(Path.of(FILE))) {
        rules.addAll(parse(new String(Files.readAllBytes(Path.of(FILE)), UTF_8), FILE));
      }
      rules.addAll(parse(new String(builtIn.readAllBytes(), UTF_8), "the built-in patterns"));
      return new KernelPatterns(rules);
    } catch (IOException e) {
      throw new InvalidInputException(
          "%s cannot be read (%s). Make it a readable file, or remove it.".formatted(FILE, e));
    }
  }

  static List<KindPattern> parse(String text, String source) {
    List<String> lines = text.replace("\ufeff", "").lines().map(String::strip).toList();
    return IntStream.range(0, lines.size())
        .filter(i -> !lines.get(i).isEmpty() && !lines.get(i).startsWith("#"))
        .mapToObj(i -> rule(lines.get(i), "%s, line %d".formatted(source, i + 1)))
        .toList();
  }

  Optional<KernelLine.Kind> kindOf(String line) {
    return rules.stream()
        .filter(rule -> rule.pattern().matcher(line).find())
        .findFirst()
        .map(KindPattern::kind);
  }

  private static KindPattern rule(String line, String place) {
    String[] words = line.split("\\s+", 2);
    KernelLine.Kind kind = EnumUtils.getEnumIgnoreCase(KernelLine.Kind.class, words[0]);
    if (words.length < 2 || (kind == null && !words[0].equalsIgnoreCase(IGNORE))) {
      throw new InvalidInputException(
          "%s: \"%s\" is not a pattern. Write Rdma, Pcie, Iommu, Gpu, Storage or Ignore, a space, and a regular expression."
              .formatted(place, line));
    }
    try {
      return new KindPattern(kind, Pattern.compile(words[1]));
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException(
          "%s: \"%s\" is not a regular expression (%s). Correct it."
              .formatted(place, words[1], e.getDescription()));
    }
  }
}
