package io.rdmabench.analysis.simulation;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Holds the links of an all-reduce to the pace of the slowest on their rail. */
final class SimulatedRings {
  private SimulatedRings() {}

  static List<Outcome> join(List<Step> steps, List<Outcome> links) {
    StepContext context = steps.getFirst().context();
    if (context.ring() == null || !context.sharesClient()) {
      return links;
    }
    Map<String, Double> slowestGbps =
        links.stream()
            .collect(toMap(link -> link.client().rail(), SimulatedRings::gbpsOf, Math::min));
    return IntStream.range(0, links.size())
        .mapToObj(
            i ->
                inRing(
                    links.get(i),
                    steps.get(i).context().ring(),
                    slowestGbps.get(links.get(i).client().rail())))
        .toList();
  }

  private static double gbpsOf(Outcome link) {
    return link instanceof Measurement measured ? measured.bandwidthGbps().mean() : 0;
  }

  private static Outcome inRing(Outcome link, StepContext.Ring ring, double slowestGbps) {
    if (link instanceof Problem) {
      return link;
    } else if (slowestGbps == 0) {
      return new Problem(
          link.test(),
          link.messageSizeBytes(),
          link.queuePairs(),
          link.client(),
          link.server(),
          link.round(),
          link.retest(),
          link.experiment(),
          Problem.Cause.Aborted,
          "On %s: the ring broke.".formatted(link.client().label()),
          "See the other links.",
          null,
          null);
    }
    double stepKilobits = ring.bytes() * 8e-3 / ring.nodes();
    var times = new AllReduce.StepTimes(stepKilobits / slowestGbps, stepKilobits / gbpsOf(link));
    ObjectNode tree = Json.MAPPER.valueToTree(link);
    tree.putPOJO("allReduce", AllReduce.of(ring, ring.bytes(), times));
    return Json.read(Json.write(tree), Measurement.class);
  }
}
