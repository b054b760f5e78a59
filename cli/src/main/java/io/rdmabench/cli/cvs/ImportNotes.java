package io.rdmabench.cli.cvs;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The notes on an import: placeholders, parts that were not carried over, and other remarks. */
final class ImportNotes {
  private final Set<String> placeholders = new LinkedHashSet<>();
  private final Set<String> dropped = new LinkedHashSet<>();
  private final Set<String> remarks = new LinkedHashSet<>();

  void placeholder(String path) {
    placeholders.add("placeholder: %s is not filled in.".formatted(path));
  }

  void changeme(String path) {
    placeholders.add("placeholder: %s is still <changeme>.".formatted(path));
  }

  void notCarried(String what, String why) {
    dropped.add("not carried over: %s: %s".formatted(what, why));
  }

  void remark(String text) {
    remarks.add("note: " + text);
  }

  List<String> lines() {
    return Stream.of(placeholders, dropped, remarks).flatMap(Set::stream).toList();
  }
}
