package io.rdmabench.cli.launch;

import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.command.Installation;
import io.rdmabench.cli.command.Subcommand;
import io.rdmabench.model.input.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The release that this process runs from, with the builds of it for each architecture. */
public final class Release {
  final Path folder;

  /** As {@code stat -c %u:%U} prints it. */
  final String owner;

  final Map<String, Build> builds = new TreeMap<>();

  private Release(Path folder) throws IOException {
    this.folder = folder;
    owner = Files.getAttribute(folder, "unix:uid") + ":" + Files.getOwner(folder).getName();
  }

  /**
   * Finds the builds: its own, the archives that the user named, and those in or beside its folder.
   */
  public static Release running(List<Path> namedArchives) {
    Path folder = Installation.folder();
    try {
      var release = new Release(folder);
      Build own = Build.in(folder);
      namedArchives.forEach(file -> release.add(named(file, own)));
      release.builds.put(own.architecture, own);
      for (Path near : List.of(folder, folder.resolve("..").normalize())) {
        for (String architecture : List.of("x86_64", "aarch64")) {
          release.addIfItFits(near.resolve(archiveName(architecture)), own);
        }
      }
      return release;
    } catch (IOException e) {
      throw new CommandException(
          "%s is not a whole release, so it cannot be started on other hosts: %s cannot be read. Unpack the release archive, and run its bin/rdmabench."
              .formatted(folder, e.getMessage()));
    }
  }

  static String archiveName(String architecture) {
    return "rdmabench-%s-linux-%s.tar.gz".formatted(Subcommand.version(), architecture);
  }

  private void add(Build build) {
    builds.put(build.architecture, build);
  }

  /** The archive of its own build is taken too, since that saves packing it again. */
  private void addIfItFits(Path file, Build own) {
    try {
      Build build = Files.isRegularFile(file) ? Build.packedIn(file) : null;
      if (build != null
          && build.isSameRelease(own)
          && builds.getOrDefault(build.architecture, build).digest.equals(build.digest)) {
        add(build);
      }
    } catch (UncheckedIOException damaged) {
      // A host that needs it gets a finding, which asks for --archive.
    }
  }

  private static Build named(Path file, Build own) {
    try {
      Build build = Build.packedIn(file);
      if (!build.isSameRelease(own)) {
        throw new InvalidInputException(
            "--archive",
            file
                + " is of another release than this command. Take both archives from one release.");
      }
      return build;
    } catch (UncheckedIOException e) {
      throw new InvalidInputException(
          "--archive",
          "%s cannot be read as a release archive. Name a file such as %s."
              .formatted(file, archiveName("aarch64")));
    }
  }
}
