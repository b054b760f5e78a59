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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rounds of a run's storage tests. They follow all tests of verbs, and never overlap each
 * other.
 *
 * @param runners those of the roster
 */
public record StorageRoundPlan(
    Plan plan, List<String> roster, Map<String, RunnerState> runners, Fabric fabric) {
  /** What attaching a target and letting go of it may each take, in stall timeouts. */
  private static final int STALL_TIMEOUTS_PER_ATTACH = 8;

  /** A round that takes place only if a client of its test was slow. */
  public record ClientRetest(StoragePlan test, String client, boolean asReference) {
    public List<StorageStep> steps() {
      return List.of(whole(client, test, StorageLayer.Retest));
    }
  }

  /** The steps of each round, those of nodes that the run has lost included. */
  public Stream<List<StorageStep>> rounds() {
    return plan.storageTests().stream().flatMap(this::roundsOf);
  }

  /**
   * Every retest that there could be; they follow the rounds. The reference goes first, so that a
   * suspect's two readings lie on either side of a good one.
   */
  public Stream<ClientRetest> retests() {
    return plan.storageTests().stream()
        .filter(test -> clientsOf(test).size() > 1)
        .flatMap(
            test ->
                Stream.of(true, false)
                    .flatMap(
                        asReference ->
                            clientsOf(test).stream()
                                .map(client -> new ClientRetest(test, client, asReference))));
  }

  /** A server that measured itself would put nothing on the wire. */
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

  /** How long a step may take before its runner must be thought dead. */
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

  /** A bound on all the rounds of so many nodes, before it is known which are servers. */
  public static Duration timeout(Plan plan, int nodes) {
    return plan.storageTests().stream()
        .map(
            test ->
                timeout(whole("", test, StorageLayer.Rdma), plan.policy())
                    .multipliedBy((long) (test.layers().size() + 1) * clientCount(test, nodes)))
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** What the profiles take on so many nodes, the writing of their files apart. */
  public static Duration estimatedDuration(Plan plan, int nodes) {
    return plan.storageTests().stream()
        .map(
            test ->
                test.work()
                    .duration()
                    .plusSeconds(1)
                    .multipliedBy(
                        (long) test.work().profiles().size()
                            * test.layers().size()
                            * (test.allAtOnce() ? 1 : clientCount(test, nodes))))
        .reduce(Duration.ZERO, Duration::plus);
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
                        ? together(test, layer, clients)
                        : clients.stream().map(client -> List.of(whole(client, test, layer)))));
  }

  private static StorageStep whole(String client, StoragePlan test, StorageLayer layer) {
    return new StorageStep(
        client, test.work(), layer, test.work().profiles(), 1, true, true, null, List.of());
  }

  /** Only the start of a round brings clients together, so attaching and each profile get one. */
  private static Stream<List<StorageStep>> together(
      StoragePlan test, StorageLayer layer, List<String> clients) {
    List<FioProfile> profiles = test.work().profiles();
    return IntStream.rangeClosed(-1, profiles.size())
        .mapToObj(
            i ->
                clients.stream()
                    .map(
                        client ->
                            new StorageStep(
                                client,
                                test.work(),
                                layer,
                                i < 0 || i == profiles.size()
                                    ? List.of()
                                    : List.of(profiles.get(i)),
                                clients.size(),
                                i < 0,
                                i == profiles.size(),
                                null,
                                List.of()))
                    .toList());
  }

  /** On the rail that has the server's address, or else on the first that both have. */
  private Optional<StorageStep> verbs(StoragePlan test, String client, String server) {
    return fabric.rails().stream()
        .map(rail -> new PortPair(new PortId(client, rail), new PortId(server, rail)))
        .filter(fabric::has)
        .min(comparing(link -> !serves(fabric.port(link.server()).port(), test)))
        .map(
            link -> {
              FabricPort near = fabric.port(link.client());
              FabricPort far = fabric.port(link.server());
              var step =
                  new Step(
                      near.endpoint(),
                      far.endpoint(),
                      near.rail().route(Math.min(near.port().mtuBytes(), far.port().mtuBytes())),
                      new StepContext(0, false, 1),
                      requireNonNull(runners.get(server)).address(),
                      List.of());
              return new StorageStep(
                  client,
                  test.work(),
                  StorageLayer.Verbs,
                  List.of(),
                  1,
                  false,
                  false,
                  step,
                  test.verbs());
            });
  }
}
