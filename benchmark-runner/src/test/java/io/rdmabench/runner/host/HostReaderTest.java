package io.rdmabench.runner.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.Pci;
import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.PciBus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostReaderTest {
  @TempDir Path root;

  @Test
  void aVirtualFunctionHasItsOwnAddressAndItsPhysicalFunctionsLink() throws IOException {
    FakeSysfs tree =
        new FakeSysfs(root)
            .card("mlx5_8", "0000:1a:00.2", 1)
            .with("sys/devices/0000:1a:00.2/max_link_width", "0")
            .link("sys/devices/0000:1a:00.2/physfn", "sys/devices/0000:1a:00.0")
            .with("sys/devices/0000:1a:00.0/max_link_speed", "32.0 GT/s PCIe")
            .with("sys/devices/0000:1a:00.0/max_link_width", "16");

    assertThat(new PciBus(tree.files()).pciOf("mlx5_8"))
        .contains(
            new Pci(
                "0000:1a:00.2",
                1,
                List.of(new Pci.Hop("0000:1a:00.0", null, new Pci.Link(32, 16), null)),
                null,
                null,
                null,
                null,
                null));
  }

  @Test
  void whatTheKernelDoesNotKnowIsAbsent() throws IOException {
    FakeSysfs tree =
        new FakeSysfs(root)
            .card("mlx5_0", "0000:1a:00.0", -1)
            .with("sys/devices/0000:1a:00.0/max_link_speed", "Unknown")
            .with("sys/devices/0000:1a:00.0/max_link_width", "255")
            .card("siw0", "virtio1", 0);
    var reader = new PciBus(tree.files());

    assertThat(reader.pciOf("mlx5_0"))
        .contains(
            new Pci(
                "0000:1a:00.0",
                null,
                List.of(new Pci.Hop("0000:1a:00.0", null, null, null)),
                null,
                null,
                null,
                null,
                null));
    assertThat(reader.pciOf("siw0")).isEmpty();
    assertThat(reader.pciOf("rxe0")).isEmpty();
  }

  @Test
  void grantsAreTheFunctionsThatTheDevicePluginListed() {
    Map<String, String> environment =
        Map.of(
            "PCIDEVICE_NVIDIA_COM_RAIL0", "0000:1a:00.2,0000:1a:00.3",
            "PCIDEVICE_NVIDIA_COM_RAIL0_INFO", "{\"0000:1a:00.2\":{}}",
            "PATH", "/usr/bin");

    assertThat(HostReader.grants(environment))
        .isEqualTo(Map.of("PCIDEVICE_NVIDIA_COM_RAIL0", List.of("0000:1a:00.2", "0000:1a:00.3")));
  }
}
