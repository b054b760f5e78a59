package io.rdmabench.report.html;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.json.Json;
import io.rdmabench.report.view.Table;
import io.rdmabench.report.view.TestView;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The settings that were in force, read from the measurements themselves. */
final class SettingsTable {
  private SettingsTable() {}

  /** A row for each setting and a column for each test. One that varied lists its values. */
  static Table<?> inForce(List<TestView> tests) {
    List<Map<String, Set<String>>> settings = tests.stream().map(SettingsTable::valuesIn).toList();
    Table<String> columns =
        new Table<>(
                settings.stream().flatMap(values -> values.keySet().stream()).distinct().toList())
            .text("Setting", name -> name);
    for (int i = 0; i < tests.size(); i++) {
      Map<String, Set<String>> values = settings.get(i);
      columns.text(
          tests.get(i).name(),
          name -> values.containsKey(name) ? Words.list(values.get(name)) : "");
    }
    return columns;
  }

  private static Map<String, Set<String>> valuesIn(TestView test) {
    Map<String, Set<String>> values = new LinkedHashMap<>();
    test.measurements().stream()
        .<Object>flatMap(measured -> Stream.of(measured.settings(), measured.route()))
        .distinct()
        .forEach(part -> collect("", Json.MAPPER.valueToTree(part), values));
    return values;
  }

  private static void collect(String path, JsonNode value, Map<String, Set<String>> values) {
    if (value.isObject()) {
      value
          .properties()
          .forEach(
              field ->
                  collect(
                      (path.isEmpty() ? "" : path + ".") + field.getKey(),
                      field.getValue(),
                      values));
    } else {
      values
          .computeIfAbsent(path, _ -> new LinkedHashSet<>())
          .add(value.isValueNode() ? value.asText() : value.toString());
    }
  }
}
