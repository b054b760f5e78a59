package io.rdmabench.runner.storage.transport;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the transport of a block device from sysfs, through partitions, device mapper, RAID and
 * multipath.
 */
public record DiskTransports(SystemFiles files) {
  private static final Pattern SCSI_HOST = Pattern.compile("/(host\\d+)/");
  private static final Map<String, TransportType> NVME_TRANSPORTS =
      Map.of("rdma", TransportType.Rdma, "tcp", TransportType.Tcp);
  private static final List<TransportType> BEST_TO_WORST =
      List.of(TransportType.Rdma, TransportType.Unknown, TransportType.Local, TransportType.Tcp);

  /** Formats a dev_t as major:minor, as sysfs does. */
  public static String majorAndMinor(long number) {
    return "%d:%d".formatted((number >> 8) & 0xfff, (number & 0xff) | ((number >> 12) & 0xfff00));
  }

  /** The transport of a device, by its name in /sys/class/block. */
  public StorageTransport of(String device) {
    List<StorageTransport> paths = paths(device).distinct().toList();
    if (paths.isEmpty()) {
      return unknown(device);
    }
    // A device is on RDMA only if all its paths are.
    var worst =
        Collections.max(paths, comparingInt(path -> BEST_TO_WORST.indexOf(path.transport())));
    String evidence = paths.stream().map(StorageTransport::evidence).limit(8).collect(joining(" "));
    return new StorageTransport(worst.protocol(), worst.transport(), evidence);
  }

  private static StorageTransport unknown(String device) {
    return new StorageTransport(
        "block",
        TransportType.Unknown,
        "The kernel does not say how %s is reached.".formatted(device));
  }

  private Stream<StorageTransport> paths(String device) {
    String directory = "sys/class/block/" + device;
    Optional<Path> real = files.resolved(directory);
    List<String> slaves = files.list(directory + "/slaves");
    if (real.isEmpty()) {
      return Stream.empty();
    } else if (files.text(directory + "/partition").isPresent()) {
      return paths(real.get().getName(real.get().getNameCount() - 2).toString());
    } else if (!slaves.isEmpty()) {
      return slaves.stream().flatMap(this::paths);
    } else if (device.startsWith("nvme")) {
      // With multipath the disk belongs to the subsystem, which links to each controller.
      return Stream.concat(
              Stream.of(directory + "/device"),
              files.list(directory + "/device").stream()
                  .filter(name -> name.matches("nvme\\d+"))
                  .map(name -> directory + "/device/" + name))
          .flatMap(controller -> files.text(controller + "/transport").stream())
          .map(transport -> ofNvme(device, transport));
    }
    return Stream.of(ofDriver(device, real.get().toString()));
  }

  private static StorageTransport ofNvme(String device, String transport) {
    String evidence = "%s has a controller with the transport %s.".formatted(device, transport);
    return new StorageTransport(
        "nvme", NVME_TRANSPORTS.getOrDefault(transport, TransportType.Local), evidence);
  }

  private StorageTransport ofDriver(String device, String path) {
    Optional<String> driver =
        SCSI_HOST
            .matcher(path)
            .results()
            .findFirst()
            .flatMap(host -> files.text("sys/class/scsi_host/" + host.group(1) + "/proc_name"));
    String evidence = "%s is reached through the driver %s.".formatted(device, driver.orElse(""));
    if (driver.filter(Set.of("iscsi_iser", "ib_srp")::contains).isPresent()) {
      return new StorageTransport(
          driver.get().equals("ib_srp") ? "srp" : "iscsi", TransportType.Rdma, evidence);
    } else if (path.matches(".*/session\\d+/.*") && driver.isPresent()) {
      return new StorageTransport("iscsi", TransportType.Tcp, evidence);
    }
    // Virtual devices, such as those of Ceph RBD, DRBD and NBD, do not show their transport.
    return path.contains("/virtual/") || path.contains("/rbd/") || path.matches(".*/session\\d+/.*")
        ? unknown(device)
        : new StorageTransport(
            "block", TransportType.Local, "%s is this host's own disk.".formatted(device));
  }
}
