package io.rdmabench.cli.input;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A host as a list names it.
 *
 * @param name without its user. Findings call the host so.
 * @param labels the KEY=VALUE words of its line in a host file
 */
public record ListedHost(String name, @Nullable String user, Map<String, String> labels) {
  /** As ssh takes it, such as {@code root@gpu-01}. */
  public String destination() {
    return user == null ? name : user + "@" + name;
  }

  /** As a line of a host file. */
  public String line() {
    return Stream.concat(
            Stream.of(destination()),
            new TreeMap<>(labels).entrySet().stream().map(Object::toString))
        .collect(joining(" "));
  }
}
