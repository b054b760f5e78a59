package io.rdmabench.runner.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.measurement.Observations;
import io.rdmabench.runner.FakeRunnerClock;
import io.rdmabench.runner.host.system.FakeSysfs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PortTemperaturesTest {
  private static final String CARD = "sys/devices/0000:1b:00.0/";
  private static final String HWMON = CARD + "hwmon/hwmon3/";

  private final FakeRunnerClock clock = new FakeRunnerClock();
  private final Map<String, Double> modules = new HashMap<>();
  private FakeSysfs tree;

  @BeforeEach
  void addCard(@TempDir Path root) throws IOException {
    tree = new FakeSysfs(root).card("rdma0", "0000:1b:00.0", 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Module0", "sensor65"})
  void mlx5TellsItsModuleFromItsChipsByTheLabel(String label) throws IOException {
    tree.with(HWMON + "temp1_input", "61000").with(HWMON + "temp1_label", "asic");
    tree.with(HWMON + "temp1_highest", "99000").with(HWMON + "temp1_crit", "105000");
    tree.with(HWMON + "temp2_input", "63125").with(HWMON + "temp2_label", "sensor1");
    tree.with(HWMON + "temp3_input", "70000").with(HWMON + "temp3_label", label);

    assertThat(port("rdma0").read()).contains(new Observations.Temperatures(63.1, 70.0));
  }

  @Test
  void broadcomHasOneSensorAndItsModuleIsAskedItself() throws IOException {
    tree.with(HWMON + "temp1_input", "58000")
        .with("sys/class/infiniband/rdma0/ports/1/link_layer", "Ethernet")
        .with("sys/class/infiniband/rdma0/ports/1/gid_attrs/ndevs/0", "eth2")
        .with("sys/class/net/eth2/operstate", "up");
    modules.put("eth2", 44.5);

    assertThat(port("rdma0").read()).contains(new Observations.Temperatures(58.0, 44.5));
  }

  @Test
  void aVirtualFunctionHasThoseOfItsCard() throws IOException {
    tree.with(HWMON + "temp1_input", "58000")
        .card("vf0", "0000:1b:00.2", 0)
        .link("sys/devices/0000:1b:00.2/physfn", CARD);

    assertThat(port("vf0").read()).contains(new Observations.Temperatures(58.0, null));
  }

  @Test
  void whatIsNoTemperatureIsLeftOut() throws IOException {
    assertThat(port("rdma0").read()).isEmpty();
    tree.with(HWMON + "temp1_input", "8191000").with(HWMON + "temp2_input", "unknown");
    tree.with(HWMON + "temp3_input", "0").with(HWMON + "temp3_label", "Module0");

    assertThat(port("rdma0").read()).isEmpty();
  }

  @Test
  void flowsThatEndTogetherShareAReading() throws IOException {
    PortTemperatures port = port("rdma0");
    tree.with(HWMON + "temp1_input", "50000");
    var first = port.read();
    tree.with(HWMON + "temp1_input", "51000");

    assertThat(port.read()).isEqualTo(first);
    clock.sleep(Duration.ofSeconds(2));
    assertThat(port.read()).contains(new Observations.Temperatures(51.0, null));
  }

  private PortTemperatures port(String device) {
    return new PortTemperatures(
        tree.files(), device, 1, name -> Optional.ofNullable(modules.get(name)), clock);
  }
}
