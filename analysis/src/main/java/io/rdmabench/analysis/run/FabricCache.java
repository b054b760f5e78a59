package io.rdmabench.analysis.run;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.switches.SwitchMap;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.topology.SubnetSurvey;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a run's fabric from round to round, since that of a large cluster is slow to build. */
public final class FabricCache {
  private final Supplier<Stream<SubnetSurvey>> storedSurveys;
  private @Nullable Inputs inputs;
  private @Nullable Fabric fabric;
  private @Nullable MapInputs mapInputs;
  private @Nullable List<SubnetSurvey> surveys;
  private int lastSurveyRound;

  /**
   * A participant's ports are those that its runner first reported, so its name stands for them.
   */
  private record Inputs(Plan plan, Selection selection, List<String> participants) {}

  /** The hosts hear their switches one by one, while the run goes on. */
  private record MapInputs(int lastSurveyRound, List<List<PortCable>> cables) {}

  FabricCache(Supplier<Stream<SubnetSurvey>> storedSurveys) {
    this.storedSurveys = storedSurveys;
  }

  Fabric of(RunState state) {
    var wanted =
        new Inputs(state.plan(), state.checkpoint().selection(), state.checkpoint().participants());
    List<Host> hosts = state.hosts();
    if (fabric == null || !wanted.equals(inputs)) {
      fabric = Fabric.of(wanted.plan(), hosts, wanted.selection());
      inputs = wanted;
      mapInputs = null;
    }
    List<SubnetSurvey> known = surveysOf(state);
    var seen =
        new MapInputs(
            lastSurveyRound,
            hosts.stream().flatMap(host -> host.ports().stream()).map(Port::cables).toList());
    // After the experiments, new leaves could call for peers that can no longer be tried.
    if (mapInputs == null
        || (!seen.equals(mapInputs) && !(state.checkpoint().round() instanceof Round.Storage))) {
      fabric =
          fabric.with(
              SwitchMap.of(
                  hosts, known, fabric.ports().values().stream().map(FabricPort::endpoint)));
      mapInputs = seen;
    }
    return fabric;
  }

  /** They are read again once a round that adds to them has ended. */
  List<SubnetSurvey> surveysOf(RunState state) {
    Round round = state.checkpoint().round();
    if (round instanceof Round.Survey
        && round.number() > lastSurveyRound
        && state.unfinishedClients(round).isEmpty()) {
      lastSurveyRound = round.number();
      surveys = null;
    }
    if (surveys == null) {
      surveys = round == null ? List.of() : storedSurveys.get().toList();
    }
    return surveys;
  }
}
