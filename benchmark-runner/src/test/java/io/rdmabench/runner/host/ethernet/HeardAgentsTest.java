package io.rdmabench.runner.host.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.ethernet.Advertisement.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HeardAgentsTest {
  private final HeardAgents agents = new HeardAgents();

  private static Advertisement agent(String chassisId, String name, Role role, int seconds) {
    var neighbour = new PortCable.Neighbour(chassisId, name, "swp1", null);
    return new Advertisement(neighbour, "swp1", role, Duration.ofSeconds(seconds));
  }

  private Optional<String> hear(String name, Role role, int seconds, int atSecond) {
    agents.add(agent(name, name, role, seconds), Instant.ofEpochSecond(atSecond));
    return agents.neighbour().map(PortCable.Neighbour::systemName);
  }

  @Test
  void theOnlySwitchAmongOthersIsTheNeighbour() {
    assertThat(hear("host", Role.Station, 120, 0)).isEmpty();
    assertThat(hear("card", Role.Unstated, 120, 0)).isEmpty();
    assertThat(hear("leaf1", Role.Switch, 120, 0)).contains("leaf1");
    assertThat(hear("leaf1", Role.Switch, 120, 30)).contains("leaf1");
  }

  @Test
  void anAgentThatDoesNotSayWhatItIsCountsOnlyAlone() {
    assertThat(hear("leaf1", Role.Unstated, 120, 0)).contains("leaf1");
    assertThat(hear("other", Role.Unstated, 120, 0)).isEmpty();
  }

  @Test
  void ofTwoSwitchesNoneIsNamedUntilOneWithdrawsOrExpires() {
    hear("leaf1", Role.Switch, 120, 0);

    assertThat(hear("leaf2", Role.Switch, 120, 1)).isEmpty();
    assertThat(hear("leaf2", Role.Switch, 0, 2)).contains("leaf1");
    assertThat(hear("leaf3", Role.Switch, 120, 100)).isEmpty();
    assertThat(hear("leaf3", Role.Switch, 120, 130)).contains("leaf3");
  }

  @Test
  void theHostKnowsItsOwnDaemonAndItsCardsFirmware() {
    var own = new OwnAgents(Set.of("02:00:00:00:01:10"), "gpu-17");
    Advertisement leaf = agent("02:00:00:00:aa:00", "leaf1", Role.Switch, 120);

    assertThat(own.sent(agent("02:00:00:00:01:10", "", Role.Switch, 120))).isTrue();
    assertThat(own.sent(agent("02:00:00:00:01:14", "", Role.Unstated, 120))).isTrue();
    assertThat(own.sent(agent("a machine ID", "gpu-17", Role.Switch, 120))).isTrue();
    assertThat(own.sent(new LldpFrame("02:00:00:00:01:10", leaf))).isTrue();
    assertThat(own.sent(new LldpFrame("02:00:00:00:aa:07", leaf))).isFalse();
  }
}
