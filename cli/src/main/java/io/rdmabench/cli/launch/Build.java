package io.rdmabench.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** This release for one architecture, as it can be sent to a host. */
final class Build {
  private static final Pattern ARCHITECTURE =
      Pattern.compile("^architecture=(\\w+)$", Pattern.MULTILINE);

  final String architecture;

  /** That of lib/SHA256SUMS, which in turn has the digest of each file. */
  final String digest;

  private final List<String> jarChecksums;
  private final Supplier<byte[]> packing;
  private byte @Nullable [] archive;

  private Build(String description, String checksums, Supplier<byte[]> packing) {
    Matcher named = ARCHITECTURE.matcher(description);
    architecture = named.find() ? named.group(1) : "unknown";
    digest = sha256(checksums);
    jarChecksums =
        checksums.lines().filter(line -> line.matches("\\w+  lib/(lib/)?[^/]+\\.jar")).toList();
    this.packing = packing;
  }

  /** The build that is unpacked in a folder. */
  static Build in(Path folder) throws IOException {
    return new Build(
        Files.readString(folder.resolve("lib/release")),
        Files.readString(folder.resolve("lib/SHA256SUMS")),
        () -> tar("-c", "-I", "gzip -1", "-f", "-", "-C", folder.toString(), "./bin", "./lib"));
  }

  /**
   * The build in a release archive. It throws an {@link UncheckedIOException} for any other file.
   */
  static Build packedIn(Path file) {
    return new Build(
        member(file, "lib/release"),
        member(file, "lib/SHA256SUMS"),
        () -> {
          try {
            return Files.readAllBytes(file);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** Whether both have the same program, whatever their Java runtimes. */
  boolean isSameRelease(Build other) {
    return jarChecksums.equals(other.jarChecksums);
  }

  /**
   * As a gzipped tar file with one top folder. It is kept in memory, so that a kill leaves no file.
   */
  synchronized byte[] archive() {
    if (archive == null) {
      archive = packing.get();
    }
    return archive;
  }

  private static String member(Path file, String name) {
    return new String(
        tar("-xzO", "--occurrence", "--no-anchored", "-f", file.toAbsolutePath().toString(), name),
        UTF_8);
  }

  private static byte[] tar(String... arguments) {
    try {
      Process tar =
          new ProcessBuilder(ArrayUtils.insert(0, arguments, "tar"))
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      byte[] output = tar.getInputStream().readAllBytes();
      int status = tar.onExit().join().exitValue();
      if (status != 0) {
        throw new IOException("tar ended with status " + status);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String sha256(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java runtime has SHA-256", e);
    }
  }
}
