package io.rdmabench.cli.output;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rdmabench.model.input.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * A file that the user named for output. A regular one is replaced only by a complete one: that is
 * written beside it, and then renamed. A pipe, a device or an open descriptor is written to as it
 * is.
 */
public record OutputFile(Path path) {
  /** How many symbolic links the kernel follows in a path. */
  private static final int MAX_LINKS = 40;

  /** Writes all of a file, and leaves the stream open. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  boolean isStandardOutput() {
    try {
      return Files.isSameFile(path, Path.of("/proc/self/fd/1"));
    } catch (IOException noSuchFile) {
      return false;
    }
  }

  /** Refuses the value of the flag if a write is sure to fail. It changes nothing. */
  public void checkAs(String flag) {
    try {
      check();
    } catch (IOException e) {
      throw new InvalidInputException(
          "%s: %s cannot be written: %s. Name a file in a folder that exists and that you may write to."
              .formatted(flag, path, reason(e)));
    }
  }

  private void check() throws IOException {
    Optional<PosixFileAttributes> old = attributes();
    if (old.filter(PosixFileAttributes::isDirectory).isPresent()) {
      throw new IOException("it is a folder");
    } else if (old.isPresent() && !Files.isWritable(path)) {
      throw new IOException("it is read-only");
    }
    Optional<Path> folder = replaceable().map(Path::getParent);
    if (old.isEmpty() && folder.isPresent() && !Files.isWritable(folder.get())) {
      throw new IOException("no file may be made in " + folder.get());
    }
  }

  public void write(Content content) throws IOException {
    Optional<Path> target = replaceable();
    if (target.isEmpty()) {
      try (OutputStream out = Files.newOutputStream(path, WRITE, APPEND)) {
        content.writeTo(out);
      }
    } else if (!Files.isWritable(target.get().resolveSibling(""))
        || !replace(target.get(), content)) {
      overwrite(target.get(), content);
    }
  }

  /** Why a write failed. Java's own message lacks the reason, or names the temporary file. */
  public static String reason(IOException failure) {
    return switch (failure) {
      case NoSuchFileException _ -> "its folder does not exist";
      case AccessDeniedException _ -> "permission is denied";
      case FileSystemException known -> String.valueOf(known.getReason());
      default -> String.valueOf(failure.getMessage());
    };
  }

  /**
   * Writes a temporary file and renames it. Returns false if the old file may not be replaced so.
   */
  private boolean replace(Path target, Content content) throws IOException {
    Optional<PosixFileAttributes> old = attributes();
    Path partial = target.resolveSibling(".rdmabench-" + UUID.randomUUID() + ".tmp");
    // This removes it if a signal ends the process during the write.
    partial.toFile().deleteOnExit();
    var mode =
        PosixFilePermissions.asFileAttribute(
            old.map(PosixFileAttributes::permissions)
                .orElse(PosixFilePermissions.fromString("rw-rw-rw-")));
    try {
      try (var channel = FileChannel.open(partial, Set.of(CREATE_NEW, WRITE), mode)) {
        old.ifPresent(attributes -> copyAccess(attributes, partial));
        content.writeTo(Channels.newOutputStream(channel));
        // A network file system reports a full disk only now.
        channel.force(/* metaData= */ true);
      }
      try {
        Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        return true;
      } catch (FileSystemException refused) {
        if (old.isEmpty()) {
          throw refused;
        }
        return false;
      }
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /**
   * Writes in place, for a file that is a mount point or whose folder is read-only. It appends
   * first, so that a full disk shows before an old byte is touched.
   */
  private static void overwrite(Path target, Content content) throws IOException {
    var whole = new ByteArrayOutputStream();
    content.writeTo(whole);
    byte[] bytes = whole.toByteArray();
    try (var channel = FileChannel.open(target, WRITE)) {
      long oldBytes = channel.size();
      int shared = (int) Math.min(oldBytes, bytes.length);
      OutputStream out = Channels.newOutputStream(channel.position(shared));
      try {
        out.write(bytes, shared, bytes.length - shared);
        channel.force(/* metaData= */ true);
      } catch (IOException full) {
        channel.truncate(oldBytes);
        throw full;
      }
      channel.position(0);
      out.write(bytes, 0, shared);
      channel.truncate(bytes.length).force(/* metaData= */ true);
    }
  }

  private static void copyAccess(PosixFileAttributes old, Path file) {
    var view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    try {
      view.setPermissions(old.permissions());
      view.setGroup(old.group());
      view.setOwner(old.owner());
    } catch (IOException notAllowed) {
      // Only root may give a file away, and some file systems keep none of this.
    }
  }

  /** The regular file at the end of the path's links, which need not exist yet. */
  private Optional<Path> replaceable() throws IOException {
    if (attributes().filter(old -> !old.isRegularFile()).isPresent()) {
      return Optional.empty();
    }
    Path file = path.toAbsolutePath();
    for (int links = 0; links <= MAX_LINKS; links++) {
      Path folder = file.resolveSibling("").toRealPath();
      file = folder.resolve(file.getFileName());
      if (!Files.isSymbolicLink(file)) {
        return Optional.of(file);
      } else if (folder.startsWith("/proc")) {
        // This is an open descriptor, such as /dev/fd/3. Its reader would never see a new file.
        return Optional.empty();
      }
      file = folder.resolve(Files.readSymbolicLink(file));
    }
    throw new IOException("its links form a loop");
  }

  private Optional<PosixFileAttributes> attributes() throws IOException {
    try {
      return Optional.of(Files.readAttributes(path, PosixFileAttributes.class));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
