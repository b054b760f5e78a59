package io.rdmabench.cli.output;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps the last reports that did not pass, so that they can be rerun though nobody saved them. */
final class KeptReports {
  private static final int MAX_KEPT = 10;
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private KeptReports() {}

  /** Returns the file, or nothing if the user's state folder cannot take it. */
  static Optional<Path> keep(OutputFile.Content gzippedJson) {
    try {
      Path folder =
          Files.createDirectories(
              folder(),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Path file =
          folder.resolve(
              "%s-%d.json.gz"
                  .formatted(STAMP.format(Instant.now()), ProcessHandle.current().pid()));
      new OutputFile(file).write(gzippedJson);
      try (Stream<Path> all = Files.list(folder)) {
        for (Path old :
            all.filter(
                    each ->
                        each.toString().matches(".*/[0-9]{8}-[0-9]{6}-[0-9]+\\.json\\.gz")
                            && !each.equals(file))
                .sorted(Comparator.reverseOrder())
                .skip(MAX_KEPT - 1)
                .toList()) {
          Files.deleteIfExists(old);
        }
      }
      return Optional.of(file);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** By the XDG Base Directory Specification, which has a relative path ignored. */
  private static Path folder() {
    Path home = Path.of(requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")));
    Path state = Path.of(requireNonNullElse(System.getenv("XDG_STATE_HOME"), ""));
    return (state.isAbsolute() ? state : home.resolve(".local/state"))
        .resolve("rdmabench")
        .toAbsolutePath();
  }
}
