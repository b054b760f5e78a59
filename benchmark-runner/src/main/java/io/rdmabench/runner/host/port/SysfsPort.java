package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.PartitionKeys;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import io.rdmabench.runner.host.system.PciBus;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/** One port as sysfs shows it. */
record SysfsPort(SystemFiles files, String device, int number) {
  private static final Pattern RATE = Pattern.compile("\\(([0-9]{1,2})X ?(\\w*)\\)");
  private static final Pattern GID = Pattern.compile("(\\p{XDigit}{4}:){7}\\p{XDigit}{4}");
  private static final Pattern PHYSICAL_STATE =
      Pattern.compile(
          "Sleep|Polling|Disabled|PortConfigurationTraining|LinkUp|LinkErrorRecovery|Phy Test");

  static List<SysfsPort> allOf(SystemFiles files, String device) {
    return indexes(files, SystemFiles.RDMA_DEVICES + device + "/ports").stream()
        .map(number -> new SysfsPort(files, device, number))
        .toList();
  }

  String path(String file) {
    return SystemFiles.RDMA_DEVICES + device + "/ports/" + number + "/" + file;
  }

  /** Reads the properties, for a recorded host or a device that verbs cannot open. */
  PortProperties properties() {
    Matcher rate = RATE.matcher(text("rate"));
    boolean hasRate = rate.find();
    // Older kernels leave SDR unnamed.
    String speed = !hasRate ? "" : rate.group(2).isEmpty() ? "SDR" : rate.group(2);
    return new PortProperties(
        state(),
        linkLayer(),
        hasRate ? Integer.valueOf(rate.group(1)) : null,
        EnumUtils.getEnum(PortLink.Speed.class, speed),
        LinkCodes.supportedSpeed(count("cap_mask"), 0).orElse(null),
        /* mtuBytes= */ 0,
        (int) count("lid"),
        files.list(path("gids")).isEmpty() ? null : gids(),
        List.of(),
        PartitionKeys.withoutEmptyTail(
            indexes(files, path("pkeys")).stream().map(i -> (int) count("pkeys/" + i)).toList()),
        /* needsGrh= */ false);
  }

  Port.State state() {
    // The file reads "4: ACTIVE", with the number of the ibv_port_state.
    String code = text("state").split(":", 2)[0];
    return VerbsDevice.portState(code.matches("[0-9]") ? Integer.parseInt(code) : 0);
  }

  /** Returns the physical state, if it is one that the kernel defines. */
  @Nullable String physicalState() {
    String state = text("phys_state").replaceFirst("^[0-9]+: ", "");
    return PHYSICAL_STATE.matcher(state).matches() ? state : null;
  }

  boolean isIwarp() {
    return nodeType().contains("RNIC");
  }

  /** The node type decides, since old InfiniBand drivers name no link layer, and usNIC Ethernet. */
  Port.LinkLayer linkLayer() {
    String nodeType = nodeType();
    if (new PciBus(files).driverOf(device).orElse(device).matches("efa(_[0-9]+)?")) {
      return Port.LinkLayer.EFA;
    } else if (nodeType.contains("usNIC")) {
      return Port.LinkLayer.usNIC;
    } else if (nodeType.contains("unspecified") || nodeType.contains("unknown")) {
      return Port.LinkLayer.Unspecified;
    }
    return isEthernet() || isIwarp() ? Port.LinkLayer.Ethernet : Port.LinkLayer.InfiniBand;
  }

  private String nodeType() {
    return files.text(SystemFiles.RDMA_DEVICES + device + "/node_type").orElse("");
  }

  boolean isEthernet() {
    return text("link_layer").equals("Ethernet");
  }

  /** Reads the GIDs. An empty entry may fail to read, or read as zeros with or without a prefix. */
  private List<Gid> gids() {
    var gids = new ArrayList<Gid>();
    for (int index : indexes(files, path("gids"))) {
      String hex = text("gids/" + index);
      if (GID.matcher(hex).matches() && !hex.endsWith(":0000:0000:0000:0000")) {
        byte[] bytes = HexFormat.of().parseHex(hex.replace(":", ""));
        gids.add(new Gid(index, gidType(index), IpAddress.text(bytes)));
      }
    }
    return gids;
  }

  private Gid.Type gidType(int index) {
    if (!isEthernet()) {
      return Gid.Type.InfiniBand;
    }
    return text("gid_attrs/types/" + index).equals("RoCE v2") ? Gid.Type.RoceV2 : Gid.Type.RoceV1;
  }

  private String text(String file) {
    return files.text(path(file)).orElse("");
  }

  private long count(String file) {
    return files.count(path(file)).orElse(0L);
  }

  private static List<Integer> indexes(SystemFiles files, String folder) {
    return files.list(folder).stream()
        .filter(name -> name.matches("[0-9]{1,5}"))
        .map(Integer::valueOf)
        .sorted()
        .toList();
  }
}
