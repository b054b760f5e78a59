package io.rdmabench.cli.input;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Expands the brackets of Slurm and pdsh, as in {@code rack[1-2]-gpu[01-08,12]}. */
final class HostRange {
  private static final Pattern BRACKETS = Pattern.compile("\\[([^\\[\\]]*)]");
  private static final Pattern SPAN = Pattern.compile("([0-9]{1,18})(?:-([0-9]{1,18}))?");

  private final List<String> texts = new ArrayList<>();
  private final List<List<Span>> brackets = new ArrayList<>();

  /** Numbers are padded with zeros to the width of the first. */
  private record Span(long first, long last, int width) {
    Stream<String> numbers() {
      return LongStream.rangeClosed(first, last)
          .mapToObj(number -> StringUtils.leftPad(Long.toString(number), width, '0'));
    }
  }

  /** Throws an {@link IllegalArgumentException} for a range that is written wrongly. */
  HostRange(String expression) {
    texts.addAll(List.of(BRACKETS.split(expression, -1)));
    if (texts.stream().anyMatch(text -> StringUtils.containsAny(text, "[]"))) {
      throw new IllegalArgumentException(
          "has brackets that do not pair up. Write a range like gpu-[01-64].");
    }
    BRACKETS
        .matcher(expression)
        .results()
        .forEach(
            found ->
                brackets.add(
                    Stream.of(found.group(1).split(",", -1)).map(HostRange::span).toList()));
  }

  /** How many names it stands for. Nothing is expanded to find out. */
  BigInteger count() {
    BigInteger product = BigInteger.ONE;
    for (List<Span> spans : brackets) {
      product =
          product.multiply(
              spans.stream()
                  .map(span -> BigInteger.valueOf(span.last() - span.first() + 1))
                  .reduce(BigInteger.ZERO, BigInteger::add));
    }
    return product;
  }

  List<String> expand() {
    List<String> names = List.of(texts.getFirst());
    for (int i = 0; i < brackets.size(); i++) {
      List<String> numbers = brackets.get(i).stream().flatMap(Span::numbers).toList();
      String after = texts.get(i + 1);
      names =
          names.stream()
              .flatMap(before -> numbers.stream().map(number -> before + number + after))
              .toList();
    }
    return names;
  }

  private static Span span(String text) {
    Matcher ends = SPAN.matcher(text.replaceAll("(?U)\\s*-\\s*", "-").strip());
    if (!ends.matches()) {
      throw new IllegalArgumentException(
          "has \"%s\" in brackets, where numbers belong. Write a range like gpu-[01-64,70]."
              .formatted(text));
    }
    long first = Long.parseLong(ends.group(1));
    long last = ends.group(2) == null ? first : Long.parseLong(ends.group(2));
    if (last < first) {
      throw new IllegalArgumentException(
          "counts down in %s. Put the lower number first.".formatted(text));
    }
    return new Span(first, last, ends.group(1).length());
  }
}
