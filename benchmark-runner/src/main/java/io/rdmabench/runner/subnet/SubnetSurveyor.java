package io.rdmabench.runner.subnet;

import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.protocol.SurveyStep.LocalPort;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.ffm.umad.MadPorts;
import io.rdmabench.runner.ffm.umad.Umad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Discovers the InfiniBand subnets of this host, and later reads their counters again. */
public final class SubnetSurveyor {
  /** That is 6 Mb/s. A fat tree of 8,192 ports takes about 250,000 queries. */
  public static final int DEFAULT_QUERIES_PER_SECOND = 2500;

  private final String node;
  private final int queriesPerSecond;
  private final MadPorts host;
  private final RunnerClock clock;
  private final Map<LocalPort, Subnet> subnets = new LinkedHashMap<>();
  private volatile boolean isCancelled;

  /** With 0 queries per second, they are not paced. */
  public SubnetSurveyor(String node, int queriesPerSecond) {
    this(node, queriesPerSecond, new Umad(), RunnerClock.SYSTEM);
  }

  SubnetSurveyor(String node, int queriesPerSecond, MadPorts host, RunnerClock clock) {
    this.node = node;
    this.queriesPerSecond = queriesPerSecond;
    this.host = host;
    this.clock = clock;
  }

  /**
   * Returns the InfiniBand ports that have a link.
   *
   * @throws MeasurementException if libibumad cannot be loaded
   */
  public static List<LocalPort> localPorts() {
    return Origin.candidates(new Umad());
  }

  /** Returns one survey for each subnet. What hides the switches is its obstacle. */
  public List<SubnetSurvey> run(SurveyStep step, int round) {
    var budget =
        new QueryBudget(
            clock, queriesPerSecond, Duration.ofMillis(step.timeLimitMillis()), () -> isCancelled);
    return step.recounts() ? recount(budget, round) : discover(step.ports(), budget, round);
  }

  /** Ends the step that runs, and each later one. Any thread may call it. */
  public void cancel() {
    isCancelled = true;
  }

  private List<SubnetSurvey> discover(List<LocalPort> ports, QueryBudget budget, int round) {
    subnets.clear();
    var known = new HashMap<Long, FoundNode>();
    var failures = new LinkedHashMap<LocalPort, String>();
    for (LocalPort port : ports) {
      attempt(() -> discover(port, budget, known)).ifPresent(why -> failures.put(port, why));
    }
    // The cables of every subnet come first, in case the time runs out.
    subnets.forEach(
        (port, subnet) ->
            attempt(
                    () -> {
                      subnet.readCounters(budget);
                      subnet.readForwarding(budget);
                    })
                .ifPresent(why -> failures.putIfAbsent(port, why)));
    var surveys = new ArrayList<SubnetSurvey>();
    for (LocalPort port : ports) {
      Subnet subnet = subnets.get(port);
      String failure = failures.get(port);
      if (subnet != null) {
        surveys.add(survey(port, round, subnet.nodes(), subnet.obstacle().orElse(failure)));
      } else if (failure != null) {
        surveys.add(survey(port, round, List.of(), failure));
      }
    }
    return surveys;
  }

  private void discover(LocalPort port, QueryBudget budget, Map<Long, FoundNode> known) {
    Origin origin = Origin.of(host, port);
    if (subnets.values().stream().noneMatch(subnet -> subnet.includes(origin))) {
      var subnet = new Subnet(origin);
      // What a port found before it failed must not keep the next port from exploring it.
      var found = new HashMap<>(known);
      subnet.discover(budget, found);
      known.putAll(found);
      subnets.put(port, subnet);
    }
  }

  private List<SubnetSurvey> recount(QueryBudget budget, int round) {
    var surveys = new ArrayList<SubnetSurvey>();
    subnets.forEach(
        (port, subnet) -> {
          if (!subnet.isEmpty()) {
            var risen = new ArrayList<TopologyNode>();
            Optional<String> failure = attempt(() -> risen.addAll(subnet.recount(budget)));
            surveys.add(survey(port, round, risen, failure.or(subnet::obstacle).orElse(null)));
          }
        });
    return surveys;
  }

  private SubnetSurvey survey(
      LocalPort port, int round, List<TopologyNode> nodes, @Nullable String obstacle) {
    return new SubnetSurvey(node, port.device(), port.port(), round, nodes, obstacle);
  }

  /** Returns the cause and the remedy of a failure, as one sentence. */
  private static Optional<String> attempt(Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (RuntimeException e) {
      MeasurementException failure = MeasurementException.from(e);
      String remedy = failure.remedy();
      return Optional.of(
          failure.getMessage().replaceFirst("\\.$", "; ")
              + Character.toLowerCase(remedy.charAt(0))
              + remedy.substring(1));
    }
  }
}
