package io.rdmabench.report.html;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.results.Grade;
import io.rdmabench.report.findings.PortStates;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data that the page's scripts draw. The scripts compute no figure and no grade. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
sealed interface Chart {
  /** A line at a ceiling or a threshold. */
  record Rule(String label, boolean ceiling, double value) {}

  /** Medians over the pairs, each in a band from the lowest pair to the highest. */
  record Curve(
      String unit, boolean logarithmic, List<Tick> ticks, List<Series> series, List<Segment> rules)
      implements Chart {
    record Tick(double x, String label) {}

    record Series(String label, List<Point> points) {}

    record Point(double x, double min, double median, double max, String tip) {}

    /** A rule that applies to a range of the x axis, which {@code where} puts into words. */
    record Segment(Rule rule, double fromX, double toX, String where) {}
  }

  /**
   * The passes of a burn-in, with a tick and the lines of a tip for each.
   *
   * @param suspects the ports that have a line of their own in each lane
   */
  record Lanes(
      List<String> ticks,
      List<List<String>> tips,
      List<String> suspects,
      List<Lane> lanes,
      List<Tally> tallies)
      implements Chart {
    record Lane(String unit, boolean fromZero, List<PassPoint> points) {}

    /** Its pass counts from 0. */
    record PassPoint(
        int pass, double min, double median, double max, List<@Nullable Double> suspects) {}

    record Tally(String label, List<Long> counts) {}
  }

  /** The count of pairs in each of equal bins from 0 to {@code top}. */
  record Histogram(String unit, double top, List<Integer> counts, List<Rule> rules)
      implements Chart {}

  record Bars(String unit, List<Bar> bars, List<Rule> rules) implements Chart {
    /**
     * One bar.
     *
     * @param text the value as it is printed, or the grade where there is no value
     * @param grade present if the bar has its grade's colour
     */
    record Bar(String label, double value, String text, @Nullable Grade grade) {
      Bar(String label, double value) {
        this(label, value, Figures.number(value), null);
      }
    }
  }

  /**
   * Clients in rows and servers in columns.
   *
   * @param blocks the name of each row and column
   * @param ports the names that cells refer to by index, as they do to {@code workloads}
   */
  record HeatMap(
      String unit,
      List<String> blocks,
      List<String> ports,
      List<String> workloads,
      List<Cell> cells,
      List<Suspect> suspects)
      implements Chart {
    /** A node that a finding blames, and the index of its row and column. */
    record Suspect(int block, String node) {}

    /** The worst pair between two blocks of nodes. A map has thousands, so each is a bare array. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Cell(
        int row,
        int column,
        Grade grade,
        int client,
        int server,
        int workload,
        String figure,
        String percentOfReference,
        boolean retest) {}
  }

  /**
   * Switches in tiers, and the faults among them. All refer to a box by its index.
   *
   * @param tiers from the bottom up
   */
  record FabricMap(List<Box> boxes, List<Tier> tiers, List<Bundle> bundles, List<Mark> marks)
      implements Chart {
    /**
     * A switch, or a port of a host.
     *
     * @param hostPorts how many are folded into it
     */
    record Box(String name, int hostPorts, List<String> details) {}

    /** The boxes from the first to the last, which stand side by side. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Span(int first, int last) {}

    /** A row of boxes. Each pod is set apart from the next. */
    record Tier(String name, List<Span> pods) {}

    /** All cables between two boxes, or between two pods. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Bundle(Span lower, Span upper) {}

    /**
     * A part that findings name.
     *
     * @param box the switch
     * @param farBox the other end of the cable, or the host, if that has a box
     * @param anchor the ID of its first finding in the page
     */
    record Mark(
        FaultPlace.Part part,
        Finding.Severity severity,
        int box,
        @Nullable Integer farBox,
        String label,
        String reason,
        String anchor,
        List<String> details) {}
  }

  /** Nodes in columns and rails in rows. A port that has no mark is good. */
  record PortMap(List<String> nodes, List<String> rails, List<MarkedPort> marks) implements Chart {
    /**
     * A port that is not good. Node and rail are indexes.
     *
     * @param number that of its faulty part, or 0 if it has none
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record MarkedPort(
        int node,
        int rail,
        PortStates.State state,
        String label,
        int number,
        String anchor,
        String reasons) {}
  }
}
