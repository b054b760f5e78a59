package io.rdmabench.report.html;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.rdmabench.report.view.Standing;
import java.util.List;

/** What the page's scripts draw. All summing up and all wording is done before they see it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
sealed interface Chart {
  /** A ceiling or a pass mark. */
  record Rule(String label, boolean ceiling, double value) {}

  /** Medians over the pairs, each in the band from the lowest pair to the highest. */
  record Curve(
      String unit, boolean logarithmic, List<Tick> ticks, List<Series> series, List<Stretch> rules)
      implements Chart {
    record Tick(double x, String label) {}

    record Series(String label, List<Point> points) {}

    record Point(double x, double min, double median, double max, String tip) {}

    /** A rule that holds on a part of the axis, which is also named in words. */
    record Stretch(Rule rule, double fromX, double toX, String where) {}
  }

  /** How many pairs gave a figure in each of equal steps from 0 to the top. */
  record Histogram(String unit, double top, List<Integer> counts, List<Rule> rules)
      implements Chart {}

  /** A few figures side by side. */
  record Bars(String unit, List<Bar> bars, List<Rule> rules) implements Chart {
    record Bar(String label, double value, String text) {}
  }

  /**
   * Clients in rows and servers in columns.
   *
   * @param blocks the name of each row and column
   * @param ports the names that the cells refer to by position, as they do to workloads
   */
  record HeatMap(
      String unit,
      List<String> blocks,
      List<String> ports,
      List<String> workloads,
      List<Cell> cells,
      List<Suspect> suspects)
      implements Chart {
    /** A node that a finding blames, and its row and column. */
    record Suspect(int block, String node) {}

    /** The worst pair between two blocks of nodes. A map has thousands, so each is a bare array. */
    @com.fasterxml.jackson.annotation.JsonFormat(
        shape = com.fasterxml.jackson.annotation.JsonFormat.Shape.ARRAY)
    record Cell(
        int row,
        int column,
        Standing.Level level,
        int client,
        int server,
        int workload,
        String figure,
        long percentOfMedian) {}
  }
}
