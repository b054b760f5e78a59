package io.rdmabench.model.results;

import static java.util.Comparator.comparing;
import static java.util.function.Function.identity;

import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one workload, stored by column. A run may have two million, which as objects would
 * not fit in the operator's heap. A row takes 28 bytes here, or 44 with latencies.
 */
final class PackedRows extends AbstractList<PairResult> implements RandomAccess {
  private static final Comparator<PortId> PORT_ORDER =
      comparing(PortId::node).thenComparing(PortId::rail);
  private static final Comparator<PortPair> PAIR_ORDER =
      comparing(PortPair::client, PORT_ORDER).thenComparing(PortPair::server, PORT_ORDER);

  private final List<Endpoint> clients = new ArrayList<>();
  private final List<Endpoint> servers = new ArrayList<>();
  private final List<Attributes> attributes = new ArrayList<>();

  /** NaN where a row has no such value. */
  private final Map<Metric, double[]> values = new EnumMap<>(Metric.class);

  /** The few rows that have several samples or a problem, by index. */
  private final Map<Integer, PairResult> unpacked = new HashMap<>();

  private final Map<Attributes, Attributes> distinctAttributes = new HashMap<>();
  private final Map<Endpoint, Endpoint> distinctEndpoints;
  private int[] indexesByPair = new int[0];

  /** The fields that many rows have in common. */
  private record Attributes(
      WorkloadId workload,
      Metric metric,
      int round,
      boolean retest,
      Sample.Validity validity,
      @Nullable Settings settings,
      Grade grade,
      @Nullable PeerGroup group) {}

  /** The map is shared by all workloads of a table. */
  PackedRows(Map<Endpoint, Endpoint> distinctEndpoints) {
    this.distinctEndpoints = distinctEndpoints;
  }

  @Override
  public int size() {
    return clients.size();
  }

  @Override
  public PairResult get(int index) {
    PairResult whole = unpacked.get(index);
    if (whole != null) {
      return whole;
    }
    Map<Metric, Double> own = new EnumMap<>(Metric.class);
    values.forEach(
        (metric, column) -> {
          if (index < column.length && !Double.isNaN(column[index])) {
            own.put(metric, column[index]);
          }
        });
    Attributes row = attributes.get(index);
    var sample =
        new Sample(
            clients.get(index),
            servers.get(index),
            row.round(),
            row.retest(),
            row.validity(),
            own,
            row.settings(),
            null);
    return new PairResult(
        row.workload(), row.metric(), List.of(sample), sample, row.grade(), row.group());
  }

  @Override
  public boolean add(PairResult row) {
    int index = size();
    clients.add(distinctEndpoints.computeIfAbsent(row.client(), identity()));
    servers.add(distinctEndpoints.computeIfAbsent(row.server(), identity()));
    attributes.add(attributesOf(row));
    row.sample().values().forEach((metric, value) -> column(metric, index)[index] = value);
    if (!row.isSingleValue()) {
      unpacked.put(index, row);
    }
    return true;
  }

  /**
   * Replaces a row with the same pair's, which may have another grade, or more samples or values.
   */
  void update(int index, PairResult row) {
    if (row.isSingleValue()) {
      attributes.set(index, attributesOf(row));
      row.sample().values().forEach((metric, value) -> column(metric, index)[index] = value);
    } else {
      unpacked.put(index, row);
    }
  }

  /** Replaces a row with another reading of the same pair, which has the same metrics or more. */
  void replace(int index, PairResult row) {
    unpacked.remove(index);
    row.sample().values().forEach((metric, value) -> column(metric, index)[index] = value);
    update(index, row);
  }

  /** Negative if the pair has no row. */
  int find(PortPair pair) {
    if (indexesByPair.length != size()) {
      indexesByPair =
          IntStream.range(0, size())
              .boxed()
              .sorted(comparing(this::pairAt, PAIR_ORDER))
              .mapToInt(Integer::intValue)
              .toArray();
    }
    for (int low = 0, high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      int order = PAIR_ORDER.compare(pairAt(indexesByPair[middle]), pair);
      if (order == 0) {
        return indexesByPair[middle];
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return -1;
  }

  private PortPair pairAt(int index) {
    return new PortPair(clients.get(index).id(), servers.get(index).id());
  }

  private Attributes attributesOf(PairResult row) {
    Sample sample = row.sample();
    return distinctAttributes.computeIfAbsent(
        new Attributes(
            row.workload(),
            row.metric(),
            sample.round(),
            sample.retest(),
            sample.validity(),
            sample.settings(),
            row.grade(),
            row.group()),
        identity());
  }

  /** The metric's column, grown so that it includes the index. */
  private double[] column(Metric metric, int index) {
    double[] column = values.getOrDefault(metric, new double[0]);
    if (index >= column.length) {
      int length = column.length;
      column = Arrays.copyOf(column, index + index / 4 + 8);
      Arrays.fill(column, length, column.length, Double.NaN);
      values.put(metric, column);
    }
    return column;
  }
}
