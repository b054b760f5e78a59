package io.rdmabench.cli.input;

import io.rdmabench.model.input.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads hosts as Slurm, pdsh and MPI write them. A name that passes holds nothing that a shell or
 * an option parser would act on.
 */
public final class HostList {
  public static final int MAX_HOSTS = 4096;
  private static final int MAX_FILE_BYTES = 16 * 1024 * 1024;
  private static final int MAX_NAME_LENGTH = 253;
  private static final int MAX_BRACKETS = 8;
  private static final int MAX_QUOTED_LENGTH = 80;

  /** Ranges may overlap, so the count of hosts alone would not bound the work. */
  private static final long MAX_EXPANDED = 1_000_000;

  /** MPICH writes host:SLOTS. A larger number is meant as a port. */
  private static final int MAX_SLOTS = 1024;

  /** Commas and spaces divide words, except within brackets. */
  private static final Pattern WORD = Pattern.compile("(?U)(?:\\[[^\\[\\]]*+]|[^\\s,])++");

  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]*");
  private static final Pattern USER = Pattern.compile("\\w[\\w.@-]*");
  private static final Pattern IPV6 =
      Pattern.compile("\\[?(\\p{XDigit}*:\\p{XDigit}*:[\\p{XDigit}:.]*(?:%[\\w.-]+)?)]?");
  private static final Pattern SLOTS = Pattern.compile("(.+):([0-9]{1,9})");
  private static final String SLOT_KEYS = "(max[-_])?(slots|cpu|count)([-_]max)?|ifhn";
  private static final String USER_KEYS = "user([-_]?name)?";

  /** By name in lower case, since DNS ignores the case. */
  private final SequencedMap<String, ListedHost> hosts = new LinkedHashMap<>();

  private final int maxHosts;
  private long expanded;

  public HostList() {
    this(MAX_HOSTS);
  }

  public HostList(int maxHosts) {
    this.maxHosts = maxHosts;
  }

  /**
   * Adds the hosts of one line. Labels belong to the names since the last label. The source, such
   * as --hosts, starts an error's message.
   */
  public HostList add(String source, String line) {
    String text =
        StringUtils.substringBefore(line, '#')
            .replaceAll("(?U)\\s+", " ")
            .replaceAll(" ?= ?", "=")
            // The commas in MPICH's binding divide CPUs, not hosts.
            .replaceAll(" binding=[^ ]*", "")
            // A number after a line's one name is LSF's count of slots.
            .replaceFirst("^ ?([^ ]*[^ ,]) [0-9]{1,4} ?$", "$1");
    var words = new ArrayList<String>();
    var labels = new HashMap<String, String>();
    for (String word : WORD.matcher(text).results().map(MatchResult::group).toList()) {
      if (word.matches("[A-Za-z][\\w./-]*=.*") && !words.isEmpty()) {
        String key = StringUtils.substringBefore(word, '=');
        labels.put(key.matches(USER_KEYS) ? "user" : key, StringUtils.substringAfter(word, '='));
      } else {
        if (!labels.isEmpty()) {
          addWords(source, words, labels);
          words.clear();
          labels.clear();
        }
        words.add(word);
      }
    }
    addWords(source, words, labels);
    return this;
  }

  /** Adds the hosts of a file, or of standard input for "-". */
  public HostList addFile(String file) {
    byte[] bytes =
        InputFiles.read(file, "host", (_, input) -> input.readNBytes(MAX_FILE_BYTES + 1));
    if (bytes.length > MAX_FILE_BYTES) {
      throw new InvalidInputException(
          file + " is larger than 16 MiB, the limit of a host file. Name each host once.");
    }
    List<String> lines;
    try {
      lines = new UnicodeReader(new ByteArrayInputStream(bytes)).readAllLines();
    } catch (IOException e) {
      throw new InvalidInputException(
          file + " is not text in UTF-8, nor in UTF-16 with a byte order mark. Save it as UTF-8.");
    }
    // PBS repeats a host for each of its slots.
    var seen = new HashSet<String>();
    for (int i = 0; i < lines.size(); i++) {
      if (seen.add(lines.get(i))) {
        add("%s, line %d".formatted(file, i + 1), lines.get(i));
      }
    }
    return this;
  }

  /** Each host once, in the order of its first mention. */
  public List<ListedHost> hosts() {
    return List.copyOf(hosts.values());
  }

  private void addWords(String source, List<String> words, Map<String, String> labels) {
    labels.keySet().removeIf(key -> key.matches(SLOT_KEYS));
    for (String word : words) {
      try {
        addWord(word, new HashMap<>(labels));
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(
            source,
            "\"%s\" %s".formatted(StringUtils.abbreviate(word, MAX_QUOTED_LENGTH), e.getMessage()));
      }
    }
  }

  private void addWord(String word, Map<String, String> labels) {
    int at = word.lastIndexOf('@');
    String labelledUser = labels.remove("user");
    String user = at < 0 ? labelledUser : word.substring(0, at);
    if (user != null && !USER.matcher(user).matches()) {
      throw new IllegalArgumentException(
          "has a user name that cannot be used. Set it as User in ~/.ssh/config.");
    } else if (labels.containsKey("port")) {
      throw portGiven();
    }
    String host = word.substring(at + 1);
    Matcher address = IPV6.matcher(host);
    for (String name : address.matches() ? List.of(address.group(1)) : names(withoutSlots(host))) {
      hosts.merge(
          name.toLowerCase(Locale.ROOT),
          new ListedHost(name, user, Map.copyOf(labels)),
          HostList::merge);
    }
    if (hosts.size() > maxHosts) {
      throw new IllegalArgumentException(
          "takes the list past the limit of %,d hosts. Test them in several runs."
              .formatted(maxHosts));
    }
  }

  private static String withoutSlots(String host) {
    Matcher slots = SLOTS.matcher(host);
    if (slots.matches() && Integer.parseInt(slots.group(2)) > MAX_SLOTS) {
      throw portGiven();
    }
    return slots.matches() ? slots.group(1) : host;
  }

  private List<String> names(String expression) {
    if (StringUtils.countMatches(expression, '[') > MAX_BRACKETS) {
      throw new IllegalArgumentException(
          "has more than %d ranges. Put commas between the hosts.".formatted(MAX_BRACKETS));
    } else if (expression.replaceAll("\\[[^\\[\\]]*+]", "0").length() > MAX_NAME_LENGTH) {
      throw new IllegalArgumentException(
          "is longer than %d characters. Put commas between the hosts.".formatted(MAX_NAME_LENGTH));
    }
    var range = new HostRange(expression);
    BigInteger count = range.count();
    if (count.compareTo(BigInteger.valueOf(maxHosts)) > 0) {
      throw new IllegalArgumentException(
          "stands for %,d hosts, and the limit is %,d. Correct the range, or test them in several runs."
              .formatted(count, maxHosts));
    }
    expanded += count.longValueExact();
    if (expanded > MAX_EXPANDED) {
      throw new IllegalArgumentException(
          "takes the list past %,d names, repeats included. Name each host once."
              .formatted(MAX_EXPANDED));
    }
    List<String> names = range.expand();
    if (StringUtils.isNumeric(names.getFirst())) {
      // ssh would take it for an IP address.
      throw new IllegalArgumentException(
          "is a number, not a host. Put numbers in brackets after the name, like gpu-[01,02].");
    } else if (!NAME.matcher(names.getFirst()).matches()) {
      throw new IllegalArgumentException(
          "is not a host. A name has letters, digits, dots and hyphens, and does not start with a"
              + " hyphen. Write hosts like gpu-[01-64],root@filer.");
    }
    return names;
  }

  private static ListedHost merge(ListedHost first, ListedHost again) {
    if (first.user() != null && again.user() != null && !first.user().equals(again.user())) {
      throw new IllegalArgumentException(
          "gives %s the user %s, and it has %s already. Keep one."
              .formatted(first.name(), again.user(), first.user()));
    }
    var labels = new HashMap<>(first.labels());
    for (var label : again.labels().entrySet()) {
      String earlier = labels.put(label.getKey(), label.getValue());
      if (earlier != null && !earlier.equals(label.getValue())) {
        throw new IllegalArgumentException(
            "gives %s the label %s, and it has the value %s already. Keep one."
                .formatted(first.name(), label, earlier));
      }
    }
    return new ListedHost(
        first.name(), first.user() != null ? first.user() : again.user(), Map.copyOf(labels));
  }

  private static IllegalArgumentException portGiven() {
    return new IllegalArgumentException("names a port. Set that as Port in ~/.ssh/config.");
  }
}
