package io.rdmabench.runner.host.system;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.model.host.KernelLine;
import io.rdmabench.runner.ffm.linux.KmsgReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Selects the relevant lines of the kernel log. The process keeps one position in the log, so that
 * each line is reported once.
 */
public final class KernelLog {
  private static final long HISTORY_SECONDS = Duration.ofDays(1).toSeconds();
  private static final int MAX_LINES_PER_KIND = 5;
  private static final int MAX_LINE_LENGTH = 240;

  /** The prefix of a /dev/kmsg record (microseconds since boot) or a dmesg line (seconds). */
  private static final Pattern PREFIX =
      Pattern.compile(
          "^(?:[0-9]+,[0-9]+,([0-9]{1,18}),[^;]*;|(?:<[0-9]+>)?\\[ *([0-9]{1,12})\\.[0-9]+] ?|\\w+"
              + " *:\\w+ *: \\S+ )");

  private static @Nullable LogTail tail;

  private static int holds;

  private record LogTail(KmsgReader messages, KernelPatterns patterns) {
    List<KernelLine> drain(@Nullable Long uptimeSeconds) {
      return select(
          messages.drain().stream().flatMap(entry -> entry.lines().limit(1)),
          patterns,
          uptimeSeconds);
    }
  }

  /** See {@link #holdPosition}. */
  public interface Hold extends AutoCloseable {
    @Override
    void close();
  }

  private KernelLog() {}

  /**
   * Returns the last day's lines, if the log can be read. On a live host, {@link #newLines}
   * continues from here.
   */
  public static Optional<List<KernelLine>> history(SystemFiles files) {
    KernelPatterns patterns = KernelPatterns.load();
    Long uptimeSeconds = files.number("proc/uptime").map(Double::longValue).orElse(null);
    if (!files.isLive()) {
      return files.text("dev/kmsg").map(log -> select(log.lines(), patterns, uptimeSeconds));
    }
    return liveHistory("/dev/kmsg", patterns, uptimeSeconds);
  }

  static synchronized Optional<List<KernelLine>> liveHistory(
      String path, KernelPatterns patterns, @Nullable Long uptimeSeconds) {
    Optional<LogTail> opened = KmsgReader.open(path).map(log -> new LogTail(log, patterns));
    Optional<List<KernelLine>> lines = opened.map(log -> log.drain(uptimeSeconds));
    if (holds > 0) {
      opened.ifPresent(log -> log.messages().close());
    } else {
      Optional.ofNullable(tail).ifPresent(log -> log.messages().close());
      tail = opened.orElse(null);
    }
    return lines;
  }

  /** Returns the lines that no earlier call has returned. */
  public static synchronized Optional<List<KernelLine>> newLines() {
    return Optional.ofNullable(tail).map(log -> log.drain(null));
  }

  /** Until it is closed, {@link #history} skips no line that a measurement has yet to report. */
  public static synchronized Hold holdPosition() {
    holds++;
    return KernelLog::release;
  }

  private static synchronized void release() {
    holds--;
  }

  /** Returns the gravest lines of each kind, merging those that differ only in long numbers. */
  static List<KernelLine> select(
      Stream<String> log, KernelPatterns patterns, @Nullable Long uptimeSeconds) {
    var alike = new LinkedHashMap<String, KernelLine>();
    for (KernelLine line :
        log.flatMap(raw -> parse(raw, patterns, uptimeSeconds).stream()).toList()) {
      // Keep short numbers: a PCI address or an Xid code is what distinguishes two faults.
      String key = line.text().replaceAll("\\bpid[ =:]+[0-9]+|(0x)?\\p{XDigit}{5,}", "");
      KernelLine earlier = alike.remove(key);
      int count = earlier == null ? 1 : earlier.count() + 1;
      alike.put(key, new KernelLine(line.kind(), line.text(), count, line.secondsAgo(), 0));
    }
    var selected = new ArrayList<KernelLine>();
    for (KernelLine.Kind kind : KernelLine.Kind.values()) {
      selected.addAll(
          gravest(alike.values().stream().filter(line -> line.kind() == kind).toList()));
    }
    return selected;
  }

  /**
   * Returns the gravest lines, and of equally grave ones the latest, the slightest first. That one
   * also counts the lines that were dropped.
   */
  private static List<KernelLine> gravest(List<KernelLine> ofKind) {
    var lines =
        new ArrayDeque<>(
            ofKind.stream()
                .collect(groupingBy(KernelLine::gravity, TreeMap::new, toList()))
                .values()
                .stream()
                .flatMap(List::stream)
                .toList());
    while (lines.size() > MAX_LINES_PER_KIND) {
      KernelLine dropped = lines.removeFirst();
      lines.addFirst(lines.removeFirst().replacing(dropped));
    }
    return List.copyOf(lines);
  }

  private static Optional<KernelLine> parse(
      String line, KernelPatterns patterns, @Nullable Long uptimeSeconds) {
    Matcher prefix = PREFIX.matcher(line);
    boolean prefixed = prefix.find();
    Optional<Long> written = prefixed ? writtenAtSeconds(prefix) : Optional.empty();
    Long secondsAgo =
        written.isEmpty() || uptimeSeconds == null
            ? null
            : Math.max(0, uptimeSeconds - written.get());
    int start = prefixed ? prefix.end() : 0;
    String text = line.substring(start, Math.min(line.length(), start + MAX_LINE_LENGTH));
    return secondsAgo != null && secondsAgo > HISTORY_SECONDS
        ? Optional.empty()
        : patterns.kindOf(text).map(kind -> new KernelLine(kind, text.strip(), 1, secondsAgo, 0));
  }

  private static Optional<Long> writtenAtSeconds(Matcher prefix) {
    return Optional.ofNullable(prefix.group(1))
        .map(micros -> Long.parseLong(micros) / 1_000_000)
        .or(() -> Optional.ofNullable(prefix.group(2)).map(Long::valueOf));
  }
}
