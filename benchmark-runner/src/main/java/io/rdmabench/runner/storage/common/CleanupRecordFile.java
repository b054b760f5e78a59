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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A {@link CleanupRecord} on the host's disk, in which the last complete line counts. The writer
 * holds a file lock, which the kernel releases when the writer dies. So a file that can be locked
 * has been abandoned.
 */
public final class CleanupRecordFile implements AutoCloseable {
  private static final String SUFFIX = ".jsonl";

  private final Path path;
  private final FileChannel channel;
  private CleanupRecord record;

  private CleanupRecordFile(Path path, FileChannel channel, CleanupRecord record) {
    this.path = path;
    this.channel = channel;
    this.record = record;
  }

  public static CleanupRecordFile create(Path directory, CleanupRecord record) {
    try {
      Path path = Files.createDirectories(directory).resolve(record.name() + SUFFIX);
      var channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
      channel.lock();
      var file = new CleanupRecordFile(path, channel, record);
      file.append(record);
      return file;
    } catch (IOException e) {
      throw StorageException.setup(
          "The record of what the test will make cannot be written: %s.".formatted(e),
          "Make %s writable, or name another directory in RDMABENCH_STATE_DIRECTORY."
              .formatted(directory));
    }
  }

  /**
   * Reads all records in a directory. Closing a file releases this process's POSIX lock on it, so
   * call this only while holding no record.
   */
  public static List<CleanupRecord> list(Path directory) {
    var files = new SystemFiles(directory);
    var records = new ArrayList<CleanupRecord>();
    for (String name : files.list("")) {
      if (name.endsWith(SUFFIX)) {
        Stream<String> lines = files.text(name).orElse("").lines();
        lines.flatMap(CleanupRecordFile::parse).reduce((_, last) -> last).ifPresent(records::add);
      }
    }
    return records;
  }

  /** Takes over a record, unless its writer is still running or has deleted it. */
  public static Optional<CleanupRecordFile> lockIfAbandoned(Path directory, CleanupRecord record) {
    Path path = directory.resolve(record.name() + SUFFIX);
    try {
      FileChannel channel =
          FileChannel.open(path, StandardOpenOption.WRITE, StandardOpenOption.APPEND);
      if (channel.tryLock() != null && Files.exists(path)) {
        return Optional.of(new CleanupRecordFile(path, channel, record));
      }
      channel.close();
      return Optional.empty();
    } catch (NoSuchFileException deleted) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public CleanupRecord record() {
    return record;
  }

  public void setController(String controller) {
    append(record.withController(controller));
  }

  /** Appends a line, so that a crash during the write leaves the previous record intact. */
  private void append(CleanupRecord newer) {
    record = newer;
    try {
      channel.write(ByteBuffer.wrap((Json.write(newer) + "\n").getBytes(UTF_8)));
      channel.force(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Deletes the record. Call it once nothing is left to remove. */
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
