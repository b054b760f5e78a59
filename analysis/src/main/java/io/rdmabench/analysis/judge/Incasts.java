package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.run.Link;
import io.rdmabench.crds.run.PortId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Adds up the flows that met at one port. Each alone says only how the port shared itself out. */
final class Incasts {
  private final Map<Key, Sum> sums = new LinkedHashMap<>();

  private record Key(int workload, int round, boolean retest, PortId target) {}

  private static final class Sum {
    final List<Link> links = new ArrayList<>();
    long messages;
    double longestSeconds;
  }

  void add(int workload, Link link, Measurement flow) {
    Sum sum =
        sums.computeIfAbsent(
            new Key(workload, flow.round(), flow.retest(), link.server()), _ -> new Sum());
    sum.links.add(link);
    sum.messages += flow.messages();
    sum.longestSeconds = Math.max(sum.longestSeconds, flow.seconds());
  }

  /** Gives each sum with the links that made it. */
  void forEach(Plan plan, BiConsumer<Sample, List<Link>> sink) {
    sums.forEach(
        (key, sum) -> {
          double perSecond = sum.messages / sum.longestSeconds;
          double gbps = perSecond * plan.workloads().get(key.workload()).messageSizeBytes() * 8e-9;
          sink.accept(
              new Sample(
                  key.workload(),
                  new Link(key.target(), key.target()),
                  key.retest(),
                  gbps,
                  perSecond,
                  null),
              sum.links);
        });
  }
}
