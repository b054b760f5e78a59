package io.rdmabench.cli.topology;

import io.rdmabench.analysis.cabling.PlannedCable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells from the header of a cabling plan which columns describe which end of a cable. */
final class PlanHeader {
  private enum Role {
    Node,
    Guid,
    Device,
    Port
  }

  /** A heading is understood if it has only these words. Others, such as racks, are skipped. */
  private static final Pattern WORD =
      Pattern.compile(
          "\\G(?:(?<kind>host|server|switch|leaf|spine)|(?<port>port|interface|intf|iface)|(?<guid>guid)"
              + "|(?<device>device|hca|card|adapter|nic)|(?<node>node|description|desc|system)"
              + "|(?<filler>name|number|num|no|id|side|end(?:point)?|rdma|ib)"
              + "|(?<side>from|to|source|src|destination|dest|dst|target|local|remote|near|far|peer|[abz12]))");

  private static final Pattern PORT_WORD =
      Pattern.compile("(?i:(?<!\\p{L})port)|Port|(?i:interface|intf|iface)");

  /**
   * A column that is understood.
   *
   * @param owner the word that tells its end from the other, such as peer or switch; may be empty
   */
  private record Column(int index, Role role, String owner) {}

  private final List<Map<Role, Column>> ends = new ArrayList<>();

  private final List<String> headings;

  private PlanHeader(List<String> headings) {
    this.headings = headings;
  }

  /** Empty unless the row names the nodes of just two ends. */
  static Optional<PlanHeader> of(List<String> row) {
    List<Column> columns =
        IntStream.range(0, row.size())
            .boxed()
            .flatMap(index -> columnOf(index, row.get(index)).stream())
            .toList();
    var header = new PlanHeader(row);
    var details = new ArrayList<Column>();
    // By role, so that the ends are known before a device or a port is given to one.
    for (Column column : columns.stream().sorted(Comparator.comparing(Column::role)).toList()) {
      Optional<Map<Role, Column>> own =
          header.lacking(column).filter(end -> ownerOf(end).equals(column.owner())).findFirst();
      if (own.isPresent()) {
        own.get().put(column.role(), column);
      } else if (column.role() == Role.Node
          || (column.role() != Role.Port && header.ends.size() < 2)) {
        // In "source device, source port", the device is the node.
        header.ends.add(
            new EnumMap<>(Map.of(column.role() == Role.Guid ? Role.Guid : Role.Node, column)));
      } else {
        details.add(column);
      }
    }
    int direction = !columns.isEmpty() && details.contains(columns.getFirst()) ? -1 : 1;
    details.forEach(column -> header.addToNearestEnd(column, direction));
    // Names such as leaf1 and spine2 look like headings too, but a port's number does not.
    boolean isData = row.stream().anyMatch(cell -> cell.matches("\\d+"));
    return header.ends.size() == 2 && !isData ? Optional.of(header) : Optional.empty();
  }

  /** A skipped column that may hold the ports which an end lacks. Without them, any port passes. */
  Optional<String> unclearPortHeading() {
    boolean hasPorts = ends.stream().anyMatch(end -> end.containsKey(Role.Port));
    List<String> ownersWithoutPort =
        ends.stream()
            .filter(end -> !end.containsKey(Role.Port) && !end.containsKey(Role.Device))
            .map(PlanHeader::ownerOf)
            .filter(owner -> !owner.isEmpty())
            .toList();
    return headings.stream()
        .filter(heading -> columnOf(0, heading).isEmpty() && PORT_WORD.matcher(heading).find())
        .filter(
            heading ->
                !hasPorts || ownersWithoutPort.stream().anyMatch(lettersOf(heading)::startsWith))
        .findFirst();
  }

  private static String lettersOf(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d]", "");
  }

  private static Optional<Column> columnOf(int index, String heading) {
    String letters = lettersOf(heading);
    var words = new HashMap<String, String>();
    int understood = 0;
    for (Matcher word = WORD.matcher(letters); word.find(); understood = word.end()) {
      for (String group : word.namedGroups().keySet()) {
        if (word.group(group) != null) {
          words.putIfAbsent(group, word.group(group));
        }
      }
    }
    if (understood < letters.length() || Set.of("filler").containsAll(words.keySet())) {
      return Optional.empty();
    }
    Role role =
        words.containsKey("guid")
            ? Role.Guid
            : words.containsKey("port")
                ? Role.Port
                : words.containsKey("device") ? Role.Device : Role.Node;
    // A column that is called just "description" holds remarks.
    return letters.startsWith("desc") && words.size() == 1
        ? Optional.empty()
        : Optional.of(
            new Column(index, role, words.getOrDefault("side", words.getOrDefault("kind", ""))));
  }

  /** A bare "port" belongs to the node before it, or after it if the header starts with such. */
  private void addToNearestEnd(Column column, int direction) {
    lacking(column)
        .min(
            Comparator.comparingInt(
                end ->
                    Math.floorMod(
                        direction * (column.index() - firstOf(end).index()), Short.MAX_VALUE)))
        .ifPresent(end -> end.put(column.role(), column));
  }

  private Stream<Map<Role, Column>> lacking(Column column) {
    return ends.stream().filter(end -> !end.containsKey(column.role()));
  }

  private static String ownerOf(Map<Role, Column> end) {
    return firstOf(end).owner();
  }

  private static Column firstOf(Map<Role, Column> end) {
    return end.values().iterator().next();
  }

  /** Sheets that were joined repeat their header. */
  boolean isRepeatedIn(List<String> row) {
    return headings.equals(row);
  }

  PlannedCable read(int line, List<String> row) {
    return new PlannedCable(line, endIn(row, ends.getFirst()), endIn(row, ends.getLast()));
  }

  private static PlannedCable.End endIn(List<String> row, Map<Role, Column> end) {
    Function<Role, String> cell =
        role -> {
          Column column = end.get(role);
          return column == null || column.index() >= row.size() ? "" : row.get(column.index());
        };
    return new PlannedCable.End(
        cell.apply(Role.Node),
        cell.apply(Role.Device),
        cell.apply(Role.Guid),
        cell.apply(Role.Port));
  }
}
