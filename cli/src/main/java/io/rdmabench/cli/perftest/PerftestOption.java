package io.rdmabench.cli.perftest;

import java.util.List;

/**
 * One of perftest's options, and what becomes of it here.
 *
 * @param names the short one first, where it has one
 * @param markdown what the docs say of it, and a refusal too
 */
record PerftestOption(
    List<String> names, boolean takesValue, Kind kind, String markdown, Rule rule) {

  /** The sections of the docs. */
  enum Kind {
    /** A flag of ours, with the same names and meaning. */
    SAME,
    /** It becomes other flags of ours. */
    TRANSLATED,
    /** It changes nothing here, at least with some values. */
    ACCEPTED,
    REFUSED
  }

  /** Acts on one use of the option. */
  interface Rule {
    void apply(Translation to, GivenFlag flag);
  }

  /** Reads names such as {@code -u,--qp-timeout=}, where the sign means that it takes a value. */
  static PerftestOption of(String names, Kind kind, String markdown, Rule rule) {
    return new PerftestOption(
        List.of(names.replace("=", "").split(",")), names.endsWith("="), kind, markdown, rule);
  }
}
