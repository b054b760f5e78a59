package io.rdmabench.analysis.rounds;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The rounds of a run's storage tests. They follow all verbs tests, and never overlap.
 *
 * @param runners the state of each node of the roster
 */
public record StorageRoundPlan(
    Plan plan, List<String> roster, Map<String, RunnerState> runners, Fabric fabric) {
  /** The time allowed to attach a target, and again to detach it, in stall timeouts. */
  private static final int STALL_TIMEOUTS_PER_ATTACH = 8;

  /** A round that takes place only if a client of its test was slow. */
  public record ClientRetest(StoragePlan test, String client, boolean asReference) {
    public List<StorageStep> steps() {
      return List.of(singleStep(client, test, StorageLayer.Retest));
    }
  }

  /** The steps of each round, including those of nodes that the run has since excluded. */
  public Stream<List<StorageStep>> rounds() {
    return plan.storageTests().stream().flatMap(this::roundsOf);
  }

  /**
   * Every possible retest, to follow the rounds. References come first, so that a suspect's two
   * readings lie before and after a good one.
   */
  public Stream<ClientRetest> retests() {
    var retests = new ArrayList<ClientRetest>();
    for (StoragePlan test : plan.storageTests()) {
      List<String> clients = clientsOf(test);
      if (clients.size() > 1) {
        clients.forEach(client -> retests.add(new ClientRetest(test, client, true)));
        clients.forEach(client -> retests.add(new ClientRetest(test, client, false)));
      }
    }
    return retests.stream();
  }

  /**
   * The test's clients. By default the server is not one, since its traffic would not cross the
   * fabric.
   */
  public List<String> clientsOf(StoragePlan test) {
    Optional<String> server =
        serverOf(test).filter(_ -> test.clients().isEmpty() && roster.size() > 1);
    return roster.stream()
        .filter(test::mayRunOn)
        .filter(node -> !server.equals(Optional.of(node)))
        .toList();
  }

  public long plannedOutcomes() {
    return rounds()
        .flatMap(List::stream)
        .mapToLong(step -> step.profiles().size() + step.verbsWorkloads().size())
        .sum();
  }

  /** How long a step may take before its runner is presumed dead. */
  public static Duration timeout(StorageStep step, Policy policy) {
    StorageWork work = step.work();
    Duration attaching = work.stallTimeout().multipliedBy(STALL_TIMEOUTS_PER_ATTACH);
    return Stream.of(
            step.profiles().stream().map(work::fioTimeout),
            step.verbsWorkloads().stream().map(Workload::timeLimit),
            Stream.of(
                policy.peerTimeout().multipliedBy(4),
                attaching,
                step.attaches() ? attaching.plus(work.fillTimeout()) : Duration.ZERO))
        .flatMap(times -> times)
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** An upper bound on all rounds on this many nodes, before it is known which are servers. */
  public static Duration timeout(Plan plan, int nodes) {
    Duration sum = Duration.ZERO;
    for (StoragePlan test : plan.storageTests()) {
      // Each layer, and one retest.
      long steps = (test.layers().size() + 1L) * clientCount(test, nodes);
      sum =
          sum.plus(
              timeout(singleStep("", test, StorageLayer.Rdma), plan.policy()).multipliedBy(steps));
    }
    return sum;
  }

  /** The expected time of all profiles on this many nodes, without the time to fill the files. */
  public static Duration estimatedDuration(Plan plan, int nodes) {
    Duration sum = Duration.ZERO;
    for (StoragePlan test : plan.storageTests()) {
      long turns = test.allAtOnce() ? 1 : clientCount(test, nodes);
      long runs = turns * test.work().profiles().size() * test.layers().size();
      sum = sum.plus(test.work().duration().plusSeconds(1).multipliedBy(runs));
    }
    return sum;
  }

  /** The node of the run that serves a test's target, if one does. */
  public Optional<String> serverOf(StoragePlan test) {
    return roster.stream()
        .filter(
            node ->
                test.serverNode() != null
                    ? node.equals(test.serverNode())
                    : test.work().target() instanceof TargetSpec.Remote remote
                        && (node.equals(remote.server())
                            || requireNonNull(runners.get(node)).host().ports().stream()
                                .anyMatch(port -> serves(port, test))))
        .findFirst();
  }

  private static int clientCount(StoragePlan test, int nodes) {
    return test.clients().isEmpty() ? nodes : test.clients().size();
  }

  private static boolean serves(Port port, StoragePlan test) {
    return test.work().target() instanceof TargetSpec.Remote remote
        && port.addresses().stream().anyMatch(address -> address.value().equals(remote.server()));
  }

  private Stream<List<StorageStep>> roundsOf(StoragePlan test) {
    List<String> clients = clientsOf(test);
    Stream<List<StorageStep>> verbs =
        serverOf(test).stream()
            .flatMap(
                server ->
                    clients.stream()
                        .filter(not(server::equals))
                        .flatMap(client -> verbs(test, client, server).stream()))
            .map(List::of);
    return Stream.concat(
        verbs,
        test.layers().stream()
            .flatMap(
                layer ->
                    test.allAtOnce() && clients.size() > 1
                        ? concurrentRounds(test, layer, clients)
                        : clients.stream()
                            .map(client -> List.of(singleStep(client, test, layer)))));
  }

  private static StorageStep singleStep(String client, StoragePlan test, StorageLayer layer) {
    return new StorageStep(
        client, test.work(), layer, test.work().profiles(), 1, true, true, null, List.of());
  }

  /**
   * The rounds of concurrent clients. Clients are synchronized only at the start of a round, so
   * attaching, each profile and detaching get one each.
   */
  private static Stream<List<StorageStep>> concurrentRounds(
      StoragePlan test, StorageLayer layer, List<String> clients) {
    List<FioProfile> profiles = test.work().profiles();
    var rounds = new ArrayList<List<StorageStep>>();
    for (int i = -1; i <= profiles.size(); i++) {
      boolean attaches = i < 0;
      boolean detaches = i == profiles.size();
      List<FioProfile> measured = attaches || detaches ? List.of() : List.of(profiles.get(i));
      rounds.add(
          clients.stream()
              .map(
                  client ->
                      new StorageStep(
                          client,
                          test.work(),
                          layer,
                          measured,
                          clients.size(),
                          attaches,
                          detaches,
                          null,
                          List.of()))
              .toList());
    }
    return rounds.stream();
  }

  /**
   * Plain RDMA to the server, on the rail that has the server's address, or else on the first
   * common one.
   */
  private Optional<StorageStep> verbs(StoragePlan test, String client, String server) {
    return fabric.rails().stream()
        .map(rail -> new PortPair(new PortId(client, rail), new PortId(server, rail)))
        .filter(fabric::has)
        .min(comparing(pair -> !serves(fabric.port(pair.server()).port(), test)))
        .map(pair -> verbsStep(test, fabric.port(pair.client()), fabric.port(pair.server())));
  }

  private StorageStep verbsStep(StoragePlan test, FabricPort client, FabricPort server) {
    var step =
        new Step(
            client.endpoint(),
            server.endpoint(),
            client.rail().route(Math.min(client.port().mtuBytes(), server.port().mtuBytes())),
            new StepContext(0, false, 1),
            requireNonNull(runners.get(server.endpoint().node())).address(),
            List.of());
    return new StorageStep(
        step.client().node(),
        test.work(),
        StorageLayer.Verbs,
        List.of(),
        1,
        false,
        false,
        step,
        test.verbs());
  }
}
