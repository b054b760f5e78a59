package io.rdmabench.runner.host.system;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A sysfs and procfs for a test to fill. */
public record FakeSysfs(Path root) {
  public FakeSysfs with(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
    return this;
  }

  public FakeSysfs link(String name, String folder) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.createSymbolicLink(root.resolve(name), Files.createDirectories(root.resolve(folder)));
    return this;
  }

  /** A card at a PCI address, on a NUMA node. */
  public FakeSysfs card(String device, String address, int numaNode) throws IOException {
    return link("sys/class/infiniband/" + device + "/device", "sys/devices/" + address)
        .with("sys/devices/" + address + "/numa_node", String.valueOf(numaNode));
  }

  public SystemFiles files() {
    return new SystemFiles(root);
  }
}
