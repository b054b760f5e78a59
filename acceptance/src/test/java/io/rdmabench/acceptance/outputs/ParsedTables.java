package io.rdmabench.acceptance.outputs;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jsoup.nodes.Element;

/**
 * Reads the rows of pairs and of storage clients back from an output, by their upper-case headings.
 */
final class ParsedTables {
  /** Cells are at least two spaces apart. */
  private static final Pattern CELL = Pattern.compile("\\S+(?: \\S+)*");

  private ParsedTables() {}

  /** The rows of all such tables in a text. */
  static List<Map<String, String>> inText(String text) {
    var rows = new ArrayList<Map<String, String>>();
    List<MatchResult> headings = List.of();
    for (String line : text.lines().toList()) {
      List<MatchResult> cells = CELL.matcher(line).results().toList();
      if (line.matches(" *(PAIR|CLIENT)  .*")) {
        headings = cells;
      } else if (!line.matches(" *n\\d.*  .*")) {
        headings = List.of();
      } else if (!headings.isEmpty()) {
        var row = new HashMap<String, String>();
        for (MatchResult cell : cells) {
          MatchResult heading =
              headings.stream()
                  .filter(each -> each.start() == cell.start() || each.end() == cell.end())
                  .findFirst()
                  .orElseThrow();
          row.put(heading.group().toUpperCase(Locale.ROOT), cell.group());
        }
        rows.add(row);
      }
    }
    return rows;
  }

  static List<Map<String, String>> inHtml(Element section) {
    var rows = new ArrayList<Map<String, String>>();
    for (Element table : section.select("table:has(th:containsOwn(Grade))")) {
      List<String> headings = table.select("th").eachText();
      for (Element line : table.select("tbody tr")) {
        var row = new HashMap<String, String>();
        for (int column = 0; column < headings.size(); column++) {
          row.put(headings.get(column).toUpperCase(Locale.ROOT), line.child(column).text());
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** The data of each chart of one kind. */
  static List<JsonNode> charts(Element section, String kind) {
    return section.select(".chart").eachAttr("data-chart").stream()
        .map(json -> Json.read(json, JsonNode.class))
        .filter(chart -> chart.get("kind").asText().equals(kind))
        .toList();
  }
}
