package io.rdmabench.runner.host.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.model.measurement.GpuMemory.Distance;
import io.rdmabench.runner.ffm.gpu.GpuBuffer.GpuChoice;
import io.rdmabench.runner.ffm.gpu.GpuDriver.GpuDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The nearest GPU, on made-up buses. */
class GpuTopologyTest {
  private static final String SWITCH_A = "pci0000:00/0000:00:01.0/0000:01:00.0/";
  private static final String SWITCH_B = "pci0000:00/0000:00:02.0/0000:11:00.0/";
  private static final String FAR_SWITCH = "pci0000:80/0000:80:01.0/0000:81:00.0/";

  @TempDir Path root;
  private final List<GpuDevice> gpus = new ArrayList<>();

  @Test
  void eachCardTakesTheGpuOnItsSwitchWhateverTheDriversOrder() throws IOException {
    gpu(FAR_SWITCH + "0000:82:00.0/0000:83:00.0", 1);
    gpu(SWITCH_B + "0000:12:00.0/0000:13:00.0", 0);
    gpu(SWITCH_A + "0000:02:00.0/0000:03:00.0", 0);
    card("a", SWITCH_A + "0000:02:01.0/0000:04:00.0", 0);
    card("b", SWITCH_B + "0000:12:01.0/0000:14:00.0", 0);
    card("c", FAR_SWITCH + "0000:82:01.0/0000:84:00.0", 1);

    assertThat(placed("a", "b", "c"))
        .containsExactly("2 SameSwitch", "1 SameSwitch", "0 SameSwitch");
  }

  @Test
  void cardsOnOneSwitchShareOutItsGpusAndAStorageCardShiftsNothing() throws IOException {
    gpu(SWITCH_A + "0000:02:00.0/0000:03:00.0", 0);
    gpu(SWITCH_A + "0000:02:01.0/0000:04:00.0", 0);
    card("mlx5_9", SWITCH_A + "0000:02:02.0/0000:05:00.0", 0);
    card("mlx5_10", SWITCH_A + "0000:02:03.0/0000:06:00.0", 0);
    Files.writeString(
        card("storage", SWITCH_A + "0000:02:04.0/0000:07:00.0", 0).resolve("device"), "0xa2dc");

    assertThat(placed("mlx5_9", "mlx5_10")).containsExactly("0 SameSwitch", "1 SameSwitch");
  }

  @Test
  void thePortsOfACardStayTogetherAndAVirtualFunctionFollowsItsPort() throws IOException {
    gpu(SWITCH_A + "0000:02:00.0/0000:03:00.0", 0);
    gpu(SWITCH_A + "0000:02:01.0/0000:04:00.0", 0);
    Path first = card("a0", SWITCH_A + "0000:02:02.0/0000:05:00.0", 0);
    card("a1", SWITCH_A + "0000:02:02.0/0000:05:00.1", 0);
    card("b0", SWITCH_A + "0000:02:03.0/0000:06:00.0", 0);
    card("b1", SWITCH_A + "0000:02:03.0/0000:06:00.1", 0);
    for (int i = 2; i < 6; i++) {
      Files.createSymbolicLink(
          card("vf" + i, SWITCH_A + "0000:02:02.0/0000:05:00." + i, 0).resolve("physfn"), first);
    }

    assertThat(placed("a0", "a1", "vf5", "b0", "b1"))
        .map(text -> text.charAt(0))
        .containsExactly('0', '0', '0', '1', '1');
  }

  @Test
  void aVirtualMachineWithADomainForEachDeviceGoesByNumaNode() throws IOException {
    for (int i = 0; i < 4; i++) {
      gpu("VMBUS:01/g%d/pci000%1$d:00/000%1$d:00:00.0".formatted(i), 1 - i / 2);
      card("ib" + i, "VMBUS:01/c%d/pci010%1$d:00/010%1$d:00:00.0".formatted(i), i / 2);
    }

    assertThat(placed("ib0", "ib1", "ib2", "ib3"))
        .containsExactly("2 SameNumaNode", "3 SameNumaNode", "0 SameNumaNode", "1 SameNumaNode");
  }

  @Test
  void aFlatBusGoesByNumaNodeToo() throws IOException {
    gpu("pci0000:00/0000:00:04.0", 0);
    gpu("pci0000:00/0000:00:05.0", 1);
    card("a", "pci0000:00/0000:00:06.0", 1);

    assertThat(placed("a")).containsExactly("1 SameHostBridge");
  }

  @Test
  void devicesThatAreNotOnTheBusStillGetAGpuEach() throws IOException {
    gpu(SWITCH_A + "0000:02:00.0/0000:03:00.0", 0);
    gpu(SWITCH_B + "0000:12:00.0/0000:13:00.0", 0);
    Files.createDirectories(root.resolve("sys/class/infiniband/rxe0"));
    Files.createDirectories(root.resolve("sys/class/infiniband/rxe1"));

    assertThat(placed("rxe0", "rxe1")).containsExactly("0 Unknown", "1 Unknown");
  }

  @ParameterizedTest
  @CsvSource({"1,", ",0000:8a:00.0", ",00000000:8A:00.0", ",8a:00.0"})
  void aNamedGpuIsTakenThoughItIsFar(Integer index, String address) throws IOException {
    gpu(SWITCH_A + "0000:02:00.0/0000:03:00.0", 0);
    gpu(FAR_SWITCH + "0000:82:00.0/0000:8a:00.0", 1);
    card("a", SWITCH_A + "0000:02:01.0/0000:04:00.0", 0);

    assertThat(topology().chooseGpu("a", gpus, new MemorySpec.Gpu(index, address)))
        .isEqualTo(new GpuChoice(gpus.get(1), Distance.OtherNumaNode));
  }

  @Test
  void anAddressInAnotherDomainIsAnotherGpu() throws IOException {
    gpu("pci0001:00/0001:03:00.0", 0);

    assertThatThrownBy(() -> topology().chooseGpu("a", gpus, new MemorySpec.Gpu(null, "03:00.0")))
        .hasMessage("There is no GPU 03:00.0. The driver lists: 0 (0001:03:00.0).");
  }

  private GpuTopology topology() {
    return new GpuTopology(new SystemFiles(root));
  }

  private Stream<String> placed(String... cards) {
    return Stream.of(cards)
        .map(card -> topology().chooseGpu(card, gpus, null))
        .map(placement -> placement.gpu().index() + " " + placement.distance());
  }

  private void gpu(String path, int numaNode) throws IOException {
    gpus.add(new GpuDevice(gpus.size(), "GPU", function(path, numaNode).getFileName().toString()));
  }

  private Path card(String name, String path, int numaNode) throws IOException {
    Path function = function(path, numaNode);
    Files.writeString(function.resolve("device"), "0x1021");
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("sys/class/infiniband/" + name)).resolve("device"),
        function);
    return function;
  }

  private Path function(String path, int numaNode) throws IOException {
    Path function = Files.createDirectories(root.resolve("sys/devices/" + path));
    Files.writeString(function.resolve("numa_node"), numaNode + "\n");
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("sys/bus/pci/devices"))
            .resolve(function.getFileName()),
        function);
    return function;
  }
}
