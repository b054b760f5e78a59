package io.rdmabench.report.text;

import io.rdmabench.report.view.FabricPart;
import io.rdmabench.report.view.FabricTables;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.List;

/** The switches as text: a table for each kind of subnet, or beside tests a single line. */
final class FabricText {
  private static final int MAX_TABLES = 6;

  private FabricText() {}

  static List<String> lines(ReportView view) {
    List<FabricPart> parts = view.fabric();
    if (!view.report().tests().isEmpty()) {
      return parts.isEmpty() ? List.of() : List.of("Fabric: %s.".formatted(countSwitches(parts)));
    }
    var lines = new ArrayList<String>();
    List<List<FabricPart>> kinds =
        Groups.by(parts.stream(), part -> List.of(part.kind(), part.summary())).toList();
    for (List<FabricPart> alike : kinds.stream().limit(MAX_TABLES).toList()) {
      FabricPart first = alike.getFirst();
      String title =
          alike.size() == 1 ? first.title() : "Each of %d subnets".formatted(alike.size());
      lines.add("");
      lines.add(title + ": " + first.summary());
      FabricTables.switchKinds(alike).lines().forEach(line -> lines.add("  " + line));
    }
    List<FabricPart> rest = kinds.stream().skip(MAX_TABLES).flatMap(List::stream).toList();
    if (!rest.isEmpty()) {
      lines.add("");
      lines.add("The rest has %s. -o json has them all.".formatted(countSwitches(rest)));
    }
    // The table of each host already says where its cables lead.
    Table<?> hostPorts = FabricTables.hostPorts(view.topology());
    if (view.report().hosts().isEmpty() && !hostPorts.isEmpty()) {
      lines.add("");
      lines.addAll(hostPorts.lines());
    }
    return lines;
  }

  private static String countSwitches(List<FabricPart> parts) {
    return FabricPart.countSwitches(parts.stream().flatMap(part -> part.switches().stream()));
  }
}
