package io.rdmabench.runner.subnet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.umad.Get;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SurveyObstaclesTest {
  private final FakeSubnets fabric = FakeSubnets.leafSpine();

  @ParameterizedTest
  @ValueSource(strings = {"host1", "leaf1"})
  void anMKeyIsMetByOneQueryAndItsRetriesWhateverTheNumberOfPorts(String firstProtected) {
    fabric.own("mlx5_1", fabric.port("host3", 1), 1);
    List.of(firstProtected, "leaf2", "host3").forEach(name -> fabric.node(name).answersLeft = 0);

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.surveys()).hasSize(1);
    assertThat(found.topology().isEmpty()).isTrue();
    assertThat(found.obstacle()).contains("M_Key");
    assertThat(fabric.node(firstProtected).answersLeft).isEqualTo(-Queries.TRIES);
    assertThat(fabric.node("leaf2").answersLeft).isZero();
    assertThat(fabric.clock.elapsed()).isLessThan(Duration.ofSeconds(1));
    assertThat(found.recount().surveys()).isEmpty();
  }

  @Test
  void aPortThatCannotBeOpenedGivesOneSentence() {
    fabric.refusal = MeasurementException.setup("The file cannot be opened.", "Run as root.");

    assertThat(Surveyed.of(fabric).obstacle()).isEqualTo("The file cannot be opened; run as root.");
  }

  @Test
  void aPortThatFailsHalfWayLeavesTheWholeSubnetToTheNext() {
    fabric.own("mlx5_1", fabric.port("host3", 1), 1);
    fabric.loses =
        _ -> {
          if (fabric.sent.size() == 30) {
            throw MeasurementException.setup("The kernel refused.", "Read its log.");
          }
          return false;
        };

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).startsWith("The kernel refused");
    assertThat(found.cables()).hasSize(8);
    assertThat(fabric.openAgents).isZero();
  }

  @Test
  void aSilentSwitchIsNamedByTheCablesToItAndTheRestIsFound() {
    fabric.node("spine1").answersLeft = 0;

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).startsWith("Nothing answers beyond leaf1[3] and 1 more,");
    assertThat(found.cables()).hasSize(6);
    assertThat(found.port("leaf1", 3).link()).isNotNull();
    assertThat(found.route("host1", "host4")).isPresent();
  }

  @Test
  void aSwitchThatFallsSilentIsNotAskedForEachOfItsPorts() {
    FakeNode hanging = fabric.addSwitch("bad\nname", 64);
    fabric.connect(hanging.port(1), fabric.port("spine1", 5));
    hanging.answersLeft = 5;

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).startsWith("bad?name stopped answering");
    assertThat(found.node("bad\nname").ports()).map(port -> port.name()).containsExactly("1", "2");
    assertThat(fabric.clock.elapsed()).isLessThan(Duration.ofSeconds(5));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lostQueriesAreSentAgain(boolean reportsTimeouts) {
    Surveyed lossless = Surveyed.of(fabric);
    fabric.reportsTimeouts = reportsTimeouts;
    fabric.loses = _ -> fabric.sent.size() % 7 == 0;

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).isNull();
    assertThat(found.topology().nodes())
        .containsExactlyInAnyOrderElementsOf(lossless.topology().nodes());
  }

  @Test
  void withoutASubnetManagerTheCablesAreStillFound() {
    fabric.byLid.values().forEach(port -> port.lid = 0);

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.cables()).hasSize(8);
    assertThat(found.port("leaf1", 1).state()).isEqualTo(Port.State.Initializing);
    assertThat(found.obstacle()).contains("start a subnet manager");
    assertThat(fabric.sent).noneMatch(query -> query.attribute() == Get.Attribute.CLASS_PORT_INFO);
  }

  @Test
  void countersThatAKeyHidesAreAskedOfASampleOnly() {
    var large = fatTree(new FakeSubnets(), "a", 1, 0);
    large.nodes.values().forEach(node -> node.hidesCounters = true);

    Surveyed found = Surveyed.of(large);

    assertThat(found.obstacle()).contains("does not give its counters");
    assertThat(large.sent)
        .filteredOn(query -> query.attribute() == Get.Attribute.CLASS_PORT_INFO)
        .hasSize(8 * Queries.TRIES);
  }

  @Test
  void aLimitedMemberAsksNoOtherAdapterForCounters() {
    fabric.partitionKey = 0x7fff;

    Surveyed found = Surveyed.of(fabric);

    assertThat(found.obstacle()).isNull();
    assertThat(found.port("host1", 1).counters()).isNotNull();
    assertThat(found.port("leaf1", 2).counters()).isNotNull();
    assertThat(fabric.sent).noneMatch(query -> query.lid() == fabric.port("host2", 1).lid);
  }

  @Test
  void queriesKeepToThePaceAndToTheWindow() {
    Surveyed.of(fabric, new SubnetSurveyor("node1", 10, fabric, fabric.clock));
    assertThat(fabric.clock.elapsed().toMillis() / 100).isEqualTo(fabric.sent.size() - 1);

    Surveyed.of(fabric, new SubnetSurveyor("node1", 0, fabric, fabric.clock));
    assertThat(fabric.mostInFlight).isEqualTo(Queries.MAX_IN_FLIGHT);
  }

  @Test
  void theTimeLimitEndsASurveyWhichSaysWhatItLeft() {
    var large = fatTree(new FakeSubnets(), "a", 1, 0);

    Surveyed found = Surveyed.of(large, new SubnetSurveyor("node1", 90, large, large.clock));

    assertThat(found.obstacle()).contains("ran out of time, before it had read some counters");
    assertThat(found.cables()).hasSize(2048);
    assertThat(large.clock.elapsed()).isLessThan(SurveyStep.TIME_LIMIT.plusSeconds(1));
  }

  @Test
  void cancellingSendsNothingMore() {
    SubnetSurveyor surveyor = Surveyed.surveyorOf(fabric);
    fabric.loses =
        _ -> {
          if (fabric.sent.size() == 20) {
            surveyor.cancel();
          }
          return false;
        };

    assertThat(Surveyed.of(fabric, surveyor).obstacle()).startsWith("The survey was stopped");
    assertThat(fabric.sent).hasSize(20);
    assertThat(fabric.openAgents).isZero();
  }

  @ParameterizedTest
  @CsvSource({"8, 1, 0", "1, 8, 128"})
  void theLimitHolds8192PortsAtTheDefaultPace(int subnets, int pods, int cores) {
    var large = new FakeSubnets();
    for (int subnet = 0; subnet < subnets; subnet++) {
      fatTree(large, "s" + subnet, pods, cores);
    }

    Surveyed found = Surveyed.of(large);

    assertThat(found.surveys()).hasSize(subnets).allMatch(survey -> survey.obstacle() == null);
    assertThat(found.topology().nodes()).filteredOn(node -> !node.isSwitch()).hasSize(8192);
    assertThat(found.topology().switches()).allMatch(node -> node.forwarding() != null);
  }

  /** Adds a subnet of 64-port switches without oversubscription. A pod has 1,024 hosts. */
  private static FakeSubnets fatTree(FakeSubnets fabric, String name, int pods, int cores) {
    int spines = cores == 0 ? 16 : 32;
    for (int core = 0; core < cores; core++) {
      fabric.addSwitch(name + "core" + core, 64);
    }
    for (int pod = 0; pod < pods; pod++) {
      String prefix = name + "pod" + pod;
      for (int spine = 0; spine < spines; spine++) {
        FakeNode node = fabric.addSwitch(prefix + "spine" + spine, 64);
        for (int up = 0; cores > 0 && up < 32; up++) {
          fabric.connect(
              node.port(33 + up),
              fabric.port(name + "core" + (4 * spine + up / 8), 1 + 8 * pod + up % 8));
        }
      }
      for (int leaf = 0; leaf < 32; leaf++) {
        FakeNode node = fabric.addSwitch(prefix + "leaf" + leaf, 64);
        for (int i = 0; i < 32; i++) {
          fabric.connect(node.port(1 + i), fabric.addAdapter(node.description + "host" + i));
          fabric.connect(
              node.port(33 + i),
              fabric.port(prefix + "spine" + i % spines, 1 + leaf + 32 * (i / spines)));
        }
      }
    }
    fabric.own(name, fabric.port(name + "pod0leaf0host0", 1), 1);
    return fabric;
  }
}
