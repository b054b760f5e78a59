package io.rdmabench.runner.storage.transport;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads from sysfs how a block device is reached, down through partitions, volumes and paths. */
public record DiskTransports(SystemFiles files) {
  private static final Pattern SCSI_HOST = Pattern.compile("/(host\\d+)/");

  /** A device's number as stat gives it, in the form that sysfs has. */
  public static String majorAndMinor(long number) {
    return "%d:%d".formatted((number >> 8) & 0xfff, (number & 0xff) | ((number >> 12) & 0xfff00));
  }

  /** The device's name is that in /sys/class/block. */
  public StorageTransport of(String device) {
    List<StorageTransport> paths = paths(device).distinct().toList();
    // One path off RDMA is enough to spoil the whole.
    return paths.stream()
        .max(
            comparingInt(
                path ->
                    List.of(
                            StorageTransport.TransportType.Rdma,
                            StorageTransport.TransportType.Unknown,
                            StorageTransport.TransportType.Local,
                            StorageTransport.TransportType.Tcp)
                        .indexOf(path.transport())))
        .map(
            worst ->
                new StorageTransport(
                    worst.protocol(),
                    worst.transport(),
                    paths.stream().map(StorageTransport::evidence).limit(8).collect(joining(" "))))
        .orElse(
            new StorageTransport(
                "block",
                StorageTransport.TransportType.Unknown,
                "The kernel does not say how %s is reached.".formatted(device)));
  }

  private Stream<StorageTransport> paths(String device) {
    String folder = "sys/class/block/" + device;
    Optional<Path> real = files.resolved(folder);
    List<String> parts = files.list(folder + "/slaves");
    if (real.isEmpty()) {
      return Stream.empty();
    } else if (files.text(folder + "/partition").isPresent()) {
      return paths(real.get().getName(real.get().getNameCount() - 2).toString());
    } else if (!parts.isEmpty()) {
      return parts.stream().flatMap(this::paths);
    } else if (device.startsWith("nvme")) {
      // With multipath the disk belongs to the subsystem, which links to each controller.
      return Stream.concat(
              Stream.of(folder + "/device"),
              files.list(folder + "/device").stream()
                  .filter(name -> name.matches("nvme\\d+"))
                  .map(name -> folder + "/device/" + name))
          .flatMap(controller -> files.text(controller + "/transport").stream())
          .map(
              transport ->
                  new StorageTransport(
                      "nvme",
                      switch (transport) {
                        case "rdma" -> StorageTransport.TransportType.Rdma;
                        case "tcp" -> StorageTransport.TransportType.Tcp;
                        default -> StorageTransport.TransportType.Local;
                      },
                      "%s has a controller with the transport %s.".formatted(device, transport)));
    }
    return Stream.of(ofDriver(device, real.get().toString()));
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
          driver.get().equals("ib_srp") ? "srp" : "iscsi",
          StorageTransport.TransportType.Rdma,
          evidence);
    } else if (path.matches(".*/session\\d+/.*") && driver.isPresent()) {
      return new StorageTransport("iscsi", StorageTransport.TransportType.Tcp, evidence);
    }
    // Ceph, DRBD, NBD and their like have no device behind them.
    return path.contains("/virtual/") || path.contains("/rbd/") || path.matches(".*/session\\d+/.*")
        ? new StorageTransport(
            "block",
            StorageTransport.TransportType.Unknown,
            "The kernel does not say how %s is reached.".formatted(device))
        : new StorageTransport(
            "block",
            StorageTransport.TransportType.Local,
            "%s is this host's own disk.".formatted(device));
  }
}
