package io.rdmabench.cli.command;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Where this release and other programs are on this machine. */
public final class Installation {
  private Installation() {}

  /** The folder with bin and lib. */
  public static Path folder() {
    // A class from the AOT cache gives the path that its jar had on the machine that built it.
    return Path.of(System.getProperty("java.class.path"))
        .toAbsolutePath()
        .resolve("../..")
        .normalize();
  }

  public static Path launcher() {
    return folder().resolve("bin/rdmabench");
  }

  public static Optional<Path> onPath(String program) {
    return Stream.of(requireNonNullElse(System.getenv("PATH"), "/usr/bin:/bin").split(":", -1))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
