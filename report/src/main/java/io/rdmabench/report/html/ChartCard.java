package io.rdmabench.report.html;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import io.rdmabench.model.json.Json;
import io.rdmabench.report.view.PlainText;

/** A chart with its title, and a caption that says in text what the picture shows. */
record ChartCard(String title, String caption, Chart chart) {
  /** Escapes the names in a chart, which the scripts put into the page. */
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

  /** Whether it is a heat map with an abnormal pair. */
  boolean isAbnormal() {
    return chart instanceof Chart.HeatMap map
        && map.cells().stream().anyMatch(cell -> cell.grade().isAbnormal());
  }

  /** The CSS class that gives more room to an abnormal heat map, or to a curve of many sizes. */
  String style() {
    return isAbnormal()
        ? "abnormal"
        : chart instanceof Chart.Curve curve && curve.ticks().size() > 8 ? "wide" : "";
  }

  String json() throws JsonProcessingException {
    return MAPPER.writeValueAsString(chart);
  }
}
