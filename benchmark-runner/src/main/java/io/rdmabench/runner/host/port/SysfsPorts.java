package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads ports from sysfs alone, for a recorded host or a device that verbs cannot open. */
record SysfsPorts(SystemFiles files) {

  private static final Pattern RATE = Pattern.compile("\\(([0-9]{1,2})X ?(\\w*)\\)");
  private static final Pattern GID = Pattern.compile("(\\p{XDigit}{4}:){7}\\p{XDigit}{4}");
  private static final Pattern INDEX = Pattern.compile("[0-9]{1,5}");
  private static final Pattern PHYSICAL_STATE =
      Pattern.compile(
          "Sleep|Polling|Disabled|PortConfigurationTraining|LinkUp|LinkErrorRecovery|Phy Test");

  static String folderOf(String device, int port) {
    return SystemFiles.RDMA_DEVICES + device + "/ports/" + port;
  }

  List<Integer> portsOf(String device) {
    return indexes(SystemFiles.RDMA_DEVICES + device + "/ports");
  }

  PortProperties read(String device, int port) {
    String folder = folderOf(device, port);
    Matcher rate = RATE.matcher(files.text(folder + "/rate").orElse(""));
    boolean hasRate = rate.find();
    // Older kernels leave SDR unnamed.
    String speed = !hasRate ? "" : rate.group(2).isEmpty() ? "SDR" : rate.group(2);
    return new PortProperties(
        state(device, port),
        isEthernet(device, port) ? Port.LinkLayer.Ethernet : Port.LinkLayer.InfiniBand,
        hasRate ? Integer.valueOf(rate.group(1)) : null,
        Stream.of(PortLink.Speed.values())
            .filter(known -> known.name().equals(speed))
            .findFirst()
            .orElse(null),
        LinkCodes.supportedSpeed(files.count(folder + "/cap_mask").orElse(0L), 0).orElse(null),
        /* mtuBytes= */ 0,
        files.count(folder + "/lid").orElse(0L).intValue(),
        files.list(folder + "/gids").isEmpty()
            ? null
            : indexes(folder + "/gids").stream()
                .flatMap(index -> gid(device, port, index).stream())
                .toList(),
        List.of(),
        partitionKeys(folder));
  }

  Port.State state(String device, int port) {
    // The file reads "4: ACTIVE", with the number of the ibv_port_state.
    String code = files.text(folderOf(device, port) + "/state").orElse("").split(":", 2)[0];
    return VerbsDevice.portState(code.matches("[0-9]") ? Integer.parseInt(code) : 0);
  }

  /** Returns the physical state, if it is one that the kernel defines. */
  Optional<String> physicalState(String device, int port) {
    return files
        .text(folderOf(device, port) + "/phys_state")
        .map(text -> text.replaceFirst("^[0-9]+: ", ""))
        .filter(PHYSICAL_STATE.asMatchPredicate());
  }

  boolean isRoce(String device, int port) {
    return isEthernet(device, port) && !isIwarp(device);
  }

  boolean isIwarp(String device) {
    return files.text(SystemFiles.RDMA_DEVICES + device + "/node_type").orElse("").contains("RNIC");
  }

  boolean isEthernet(String device, int port) {
    return files.text(folderOf(device, port) + "/link_layer").orElse("").equals("Ethernet");
  }

  /** Reads one GID. An empty entry may fail to read, or read as zeros with or without a prefix. */
  private Optional<Gid> gid(String device, int port, int index) {
    String folder = folderOf(device, port);
    String text = files.text(folder + "/gids/" + index).orElse("");
    if (!GID.matcher(text).matches() || text.endsWith(":0000:0000:0000:0000")) {
      return Optional.empty();
    }
    Gid.Type type = Gid.Type.InfiniBand;
    if (isEthernet(device, port)) {
      String name = files.text(folder + "/gid_attrs/types/" + index).orElse("");
      type = name.equals("RoCE v2") ? Gid.Type.RoceV2 : Gid.Type.RoceV1;
    }
    byte[] bytes = HexFormat.of().parseHex(text.replace(":", ""));
    return Optional.of(new Gid(index, type, IpAddress.text(bytes)));
  }

  private List<Integer> partitionKeys(String folder) {
    return Port.withoutEmptyTail(
        indexes(folder + "/pkeys").stream()
            .map(index -> files.count(folder + "/pkeys/" + index).orElse(0L).intValue())
            .toList());
  }

  private List<Integer> indexes(String folder) {
    return files.list(folder).stream()
        .filter(INDEX.asMatchPredicate())
        .map(Integer::valueOf)
        .sorted()
        .toList();
  }
}
