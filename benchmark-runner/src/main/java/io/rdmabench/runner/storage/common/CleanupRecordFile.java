package io.rdmabench.runner.storage.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.json.Json;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The record of one intent on the host's disk. Its writer holds a lock on it, which the kernel lets
 * go however the writer dies: a record that can be locked has been abandoned.
 */
public final class CleanupRecordFile implements AutoCloseable {
  private static final String SUFFIX = ".jsonl";

  private final Path path;
  private final FileChannel channel;
  private CleanupRecord intent;

  private CleanupRecordFile(Path path, FileChannel channel, CleanupRecord intent) {
    this.path = path;
    this.channel = channel;
    this.intent = intent;
  }

  public static CleanupRecordFile create(Path folder, CleanupRecord intent) {
    try {
      Path path = Files.createDirectories(folder).resolve(intent.name() + SUFFIX);
      var file =
          new CleanupRecordFile(
              path,
              FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
              intent);
      file.channel.lock();
      file.update(intent);
      return file;
    } catch (IOException e) {
      throw StorageException.setup(
          "The record of what the test will make cannot be written: %s.".formatted(e),
          "Make %s writable, or name another directory in RDMABENCH_STATE_DIRECTORY."
              .formatted(folder));
    }
  }

  /**
   * The intents that are on record. Closing any file ends this process's lock on it, so call it
   * only while holding none.
   */
  public static List<CleanupRecord> list(Path folder) {
    var files = new SystemFiles(folder);
    return files.list("").stream()
        .filter(name -> name.endsWith(SUFFIX))
        .flatMap(
            name ->
                files.text(name).stream()
                    .flatMap(
                        text ->
                            text
                                .lines()
                                .flatMap(CleanupRecordFile::parse)
                                .reduce((_, later) -> later)
                                .stream()))
        .toList();
  }

  /** Takes over a record, unless its writer still lives or has erased it. */
  public static Optional<CleanupRecordFile> lockIfAbandoned(Path folder, CleanupRecord intent) {
    Path path = folder.resolve(intent.name() + SUFFIX);
    try {
      FileChannel channel =
          FileChannel.open(path, StandardOpenOption.WRITE, StandardOpenOption.APPEND);
      if (channel.tryLock() != null && Files.exists(path)) {
        return Optional.of(new CleanupRecordFile(path, channel, intent));
      }
      channel.close();
      return Optional.empty();
    } catch (NoSuchFileException erased) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public CleanupRecord intent() {
    return intent;
  }

  /** Appended, so that a death in the middle leaves the earlier line whole. */
  public void update(CleanupRecord newer) {
    intent = newer;
    try {
      channel.write(ByteBuffer.wrap((Json.write(newer) + "\n").getBytes(UTF_8)));
      channel.force(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Says that nothing is left to remove. */
  public void delete() {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<CleanupRecord> parse(String line) {
    try {
      return Stream.of(Json.read(line, CleanupRecord.class));
    } catch (UncheckedIOException halfWritten) {
      return Stream.empty();
    }
  }
}
