package io.rdmabench.runner.subnet;

import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.util.List;
import java.util.Optional;

/** What a surveyor found from all the ports of a made-up host. */
record Surveyed(SubnetSurveyor surveyor, List<SubnetSurvey> surveys, Topology topology) {
  static Surveyed of(FakeSubnets fabric) {
    return of(fabric, surveyorOf(fabric));
  }

  static Surveyed of(FakeSubnets fabric, SubnetSurveyor surveyor) {
    return run(surveyor, new SurveyStep("node1", Origin.candidates(fabric), false));
  }

  static SubnetSurveyor surveyorOf(FakeSubnets fabric) {
    return new SubnetSurveyor(
        "node1", SubnetSurveyor.DEFAULT_QUERIES_PER_SECOND, fabric, fabric.clock);
  }

  Surveyed recount() {
    return run(surveyor, new SurveyStep("node1", List.of(), true));
  }

  private static Surveyed run(SubnetSurveyor surveyor, SurveyStep step) {
    List<SubnetSurvey> surveys = surveyor.run(step, 3);
    return new Surveyed(
        surveyor,
        surveys,
        new Topology(surveys.stream().flatMap(survey -> survey.nodes().stream()).toList()));
  }

  String obstacle() {
    return surveys.getFirst().obstacle();
  }

  TopologyNode node(String name) {
    return topology.nodes().stream()
        .filter(node -> node.description().equals(name))
        .findFirst()
        .orElseThrow();
  }

  TopologyPort port(String node, int number) {
    return end(node, number).port();
  }

  List<String> cables() {
    return topology.cables().map(Cable::label).toList();
  }

  Optional<List<String>> route(String from, String to) {
    return topology
        .route(end(from, 1), end(to, 1))
        .map(cables -> cables.stream().map(cable -> cable.near().label()).toList());
  }

  private CableEnd end(String node, int number) {
    return topology.end(node(node).id(), Integer.toString(number)).orElseThrow();
  }
}
