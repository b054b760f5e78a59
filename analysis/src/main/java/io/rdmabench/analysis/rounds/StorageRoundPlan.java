package io.rdmabench.analysis.rounds;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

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
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.PathAttributes;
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
 * @param runners the state of each participant
 */
public record StorageRoundPlan(
    Plan plan, List<String> participants, Map<String, RunnerState> runners, Fabric fabric) {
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

  /** The test's clients. By default the server is left out: its traffic would stay local. */
  public List<String> clientsOf(StoragePlan test) {
    var clients = new ArrayList<>(participants.stream().filter(test::mayRunOn).toList());
    if (test.clients().isEmpty() && participants.size() > 1) {
      serverOf(test).ifPresent(clients::remove);
    }
    return clients;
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
    Duration sum = policy.peerTimeout().multipliedBy(4).plus(attaching);
    for (FioProfile profile : step.profiles()) {
      sum = sum.plus(work.fioTimeout(profile));
    }
    for (Workload workload : step.verbsWorkloads()) {
      sum = sum.plus(workload.timeLimit());
    }
    return step.attaches() ? sum.plus(attaching).plus(work.fillTimeout()) : sum;
  }

  /** An upper bound on all rounds on this many nodes, before it is known which are servers. */
  public static Duration timeout(Plan plan, int nodes) {
    Duration sum = Duration.ZERO;
    for (StoragePlan test : plan.storageTests()) {
      // Each layer, and one retest.
      long steps = (test.layers().size() + 1L) * clientCount(test, nodes);
      Duration each = timeout(singleStep("", test, StorageLayer.Rdma), plan.policy());
      sum = sum.plus(each.multipliedBy(steps));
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
    return participants.stream().filter(node -> isServer(node, test)).findFirst();
  }

  private boolean isServer(String node, StoragePlan test) {
    if (test.serverNode() != null) {
      return node.equals(test.serverNode());
    }
    return test.work().target() instanceof TargetSpec.Remote remote
        && (node.equals(remote.server())
            || stateOf(node).host().ports().stream().anyMatch(port -> serves(port, test)));
  }

  private RunnerState stateOf(String node) {
    return requireNonNull(runners.get(node));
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
    var rounds = new ArrayList<List<StorageStep>>();
    String server = serverOf(test).orElse(null);
    for (String client : clients) {
      if (server != null && !client.equals(server)) {
        verbsPair(test, client, server)
            .ifPresent(pair -> rounds.add(List.of(verbsStep(test, pair))));
      }
    }
    for (StorageLayer layer : test.layers()) {
      // The server measures its own disk, where several clients' turns would only get in each
      // other's way.
      if (test.allAtOnce() && clients.size() > 1 && layer != StorageLayer.ServerDisk) {
        rounds.addAll(concurrentRounds(test, layer, clients));
      } else {
        clients.forEach(client -> rounds.add(List.of(singleStep(client, test, layer))));
      }
    }
    return rounds.stream();
  }

  private static StorageStep singleStep(String client, StoragePlan test, StorageLayer layer) {
    return new StorageStep(
        client, test.work(), layer, test.work().profiles(), 1, true, true, null, List.of());
  }

  /**
   * The rounds of concurrent clients. Clients are synchronized only at the start of a round, so
   * attaching, each profile and detaching get one each.
   */
  private static List<List<StorageStep>> concurrentRounds(
      StoragePlan test, StorageLayer layer, List<String> clients) {
    StorageWork work = test.work();
    List<FioProfile> profiles = work.profiles();
    int count = clients.size();
    var rounds = new ArrayList<List<StorageStep>>();
    for (int i = -1; i <= profiles.size(); i++) {
      boolean attaches = i < 0;
      boolean detaches = i == profiles.size();
      List<FioProfile> measured = attaches || detaches ? List.of() : List.of(profiles.get(i));
      var steps = new ArrayList<StorageStep>();
      for (String client : clients) {
        steps.add(
            new StorageStep(
                client, work, layer, measured, count, attaches, detaches, null, List.of()));
      }
      rounds.add(steps);
    }
    return rounds;
  }

  /** The ports for plain RDMA: on the rail with the server's address, or else the first rail. */
  private Optional<PortPair> verbsPair(StoragePlan test, String client, String server) {
    return fabric.rails().stream()
        .map(rail -> new PortPair(new PortId(client, rail), new PortId(server, rail)))
        .filter(fabric::has)
        .min(comparing(pair -> !serves(fabric.port(pair.server()).port(), test)));
  }

  private StorageStep verbsStep(StoragePlan test, PortPair pair) {
    FabricPort client = fabric.port(pair.client());
    FabricPort server = fabric.port(pair.server());
    PathAttributes path = fabric.pathOf(pair);
    ControlAddress address = stateOf(pair.server().node()).address();
    var context = new StepContext(0, 1, null);
    var step =
        new Step(client.endpoint(), server.endpoint(), path, context, address, List.of(), null);
    String node = pair.client().node();
    return new StorageStep(
        node, test.work(), StorageLayer.Verbs, List.of(), 1, false, false, step, test.verbs());
  }
}
