package io.rdmabench.runner.host.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads sysfs and procfs under a root. A missing, unreadable or odd file gives no value. */
public record SystemFiles(Path root) {
  public static final SystemFiles LIVE = new SystemFiles(Path.of("/"));

  public static final String RDMA_DEVICES = "sys/class/infiniband/";
  private static final int MAX_FILE_BYTES = 16 * 1024 * 1024;
  private static final Pattern DECIMAL = Pattern.compile("-?[0-9]{1,18}(\\.[0-9]{1,9})?");
  private static final Pattern COUNT = Pattern.compile("[0-9]{1,18}|0x\\p{XDigit}{1,15}");
  private static final Pattern SPACE = Pattern.compile("\\s+");

  public SystemFiles {
    try {
      root = root.toRealPath();
    } catch (IOException e) {
      root = root.toAbsolutePath();
    }
  }

  /** Whether this is the running host, which can also be asked through system calls. */
  public boolean isLive() {
    return root.getParent() == null;
  }

  public Path path(String relative) {
    return root.resolve(relative);
  }

  public Optional<String> text(String relative) {
    return head(relative, MAX_FILE_BYTES);
  }

  /**
   * Reads the start of a file that is expensive to generate in full. Trimming also removes the NUL
   * that some files end in.
   */
  public Optional<String> head(String relative, int maxBytes) {
    return bytes(relative, maxBytes).map(bytes -> new String(bytes, UTF_8).trim());
  }

  /** Reads up to this many bytes. It cannot use readAllBytes: these files report wrong sizes. */
  public Optional<byte[]> bytes(String relative, int maxBytes) {
    // A recorded tree is untrusted, and may hold a pipe, or a link to this host's own files.
    if (!isLive() && resolved(relative).filter(Files::isRegularFile).isEmpty()) {
      return Optional.empty();
    }
    try (InputStream file = Files.newInputStream(path(relative))) {
      return Optional.of(file.readNBytes(maxBytes));
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  /** Returns the number that a file starts with, such as 16.0 in {@code 16.0 GT/s PCIe}. */
  public Optional<Double> number(String relative) {
    return text(relative)
        .map(SystemFiles::firstWord)
        .filter(DECIMAL.asMatchPredicate())
        .map(Double::valueOf);
  }

  /** Returns the non-negative integer that a file starts with, in decimal or after {@code 0x}. */
  public Optional<Long> count(String relative) {
    return text(relative).map(SystemFiles::firstWord).flatMap(SystemFiles::countIn);
  }

  /** Returns the first word after a key, in a file with one key per line. */
  public Optional<String> field(String relative, String key) {
    return text(relative)
        .flatMap(text -> text.lines().filter(line -> line.startsWith(key)).findFirst())
        .map(line -> firstWord(line.substring(key.length())));
  }

  public Optional<Long> numericField(String relative, String key) {
    return field(relative, key).flatMap(SystemFiles::countIn);
  }

  public List<String> list(String relative) {
    if (!isLive() && !exists(relative)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(path(relative))) {
      return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  public boolean exists(String relative) {
    return resolved(relative).isPresent();
  }

  /** Resolves symbolic links, and returns the result if it is under the root. */
  public Optional<Path> resolved(String relative) {
    try {
      return Optional.of(path(relative).toRealPath()).filter(real -> real.startsWith(root));
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  private static Optional<Long> countIn(String word) {
    if (!COUNT.matcher(word).matches()) {
      return Optional.empty();
    }
    return Optional.of(word.startsWith("0x") ? Long.decode(word) : Long.valueOf(word));
  }

  private static String firstWord(String text) {
    return SPACE.split(text.strip(), 2)[0];
  }
}
