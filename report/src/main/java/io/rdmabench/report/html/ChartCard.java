package io.rdmabench.report.html;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import io.rdmabench.model.json.Json;
import io.rdmabench.report.view.PlainText;

/** A chart with its words. The caption says in text what matters in the picture. */
record ChartCard(String title, String caption, Chart chart) {
  private static final ObjectMapper MAPPER =
      Json.MAPPER
          .copy()
          .registerModule(
              new SimpleModule()
                  .addSerializer(
                      String.class,
                      new ToStringSerializerBase(String.class) {
                        @Override
                        public String valueToString(Object text) {
                          return PlainText.escape((String) text);
                        }
                      }));

  /** Whether it is a map with a pair that falls short. */
  boolean troubled() {
    return chart instanceof Chart.HeatMap map
        && map.cells().stream().anyMatch(cell -> cell.level().isBad());
  }

  /** Such a map gets more room, and so does a curve of many sizes. */
  String style() {
    return troubled()
        ? "troubled"
        : chart instanceof Chart.Curve curve && curve.ticks().size() > 8 ? "wide" : "";
  }

  String json() throws JsonProcessingException {
    return MAPPER.writeValueAsString(chart);
  }
}
