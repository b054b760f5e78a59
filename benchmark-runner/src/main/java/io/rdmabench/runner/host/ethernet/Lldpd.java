package io.rdmabench.runner.host.ethernet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.model.json.Json;
import io.rdmabench.runner.host.system.DeviceText;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Asks the host's lldpd what it has heard, which spares the wait for the next frame. */
final class Lldpd {
  private static final CommandRunner COMMANDS =
      new CommandRunner(Duration.ofSeconds(2), () -> false);
  private static final Set<String> PORT_NAME_TYPES = Set.of("ifalias", "ifname", "local");
  private static final Set<String> SWITCH_CAPABILITIES = Set.of("Bridge", "Router");

  private Lldpd() {}

  /** What it has heard on one interface. */
  record Known(String networkInterface, Advertisement advertisement) {}

  /** Empty if it does not run, or does not answer this user. */
  static List<Known> neighbours(SystemFiles files) {
    try {
      return files.exists("run/lldpd.socket")
          ? parse(COMMANDS.run("Asking lldpd", List.of("lldpctl", "-f", "json0")).output())
          : List.of();
    } catch (StorageException | UncheckedIOException missingOrHung) {
      return List.of();
    }
  }

  static List<Known> parse(String json) {
    try {
      return Json.MAPPER
          .readTree(json)
          .at("/lldp/0/interface")
          .valueStream()
          .filter(entry -> text(entry, "/via").equals("LLDP"))
          .map(entry -> new Known(text(entry, "/name"), advertisementIn(entry)))
          .toList();
    } catch (JsonProcessingException anErrorMessage) {
      return List.of();
    }
  }

  private static Advertisement advertisementIn(JsonNode entry) {
    String portId = text(entry, "/port/0/id/0/value");
    String address = text(entry, "/chassis/0/mgmt-ip/0/value");
    var neighbour =
        new PortCable.Neighbour(
            text(entry, "/chassis/0/id/0/value"),
            text(entry, "/chassis/0/name/0/value"),
            Advertisement.portName(
                portId,
                PORT_NAME_TYPES.contains(text(entry, "/port/0/id/0/type")),
                text(entry, "/port/0/descr/0/value")),
            address.isEmpty() ? null : address);
    int seconds = entry.at("/port/0/ttl/0/value").asInt(1);
    return new Advertisement(
        neighbour, portId, role(entry.at("/chassis/0/capability")), Duration.ofSeconds(seconds));
  }

  private static Advertisement.Role role(JsonNode capabilities) {
    if (capabilities.isEmpty()) {
      return Advertisement.Role.Unstated;
    }
    boolean forwards =
        capabilities
            .valueStream()
            .filter(capability -> capability.path("enabled").asBoolean())
            .anyMatch(capability -> SWITCH_CAPABILITIES.contains(text(capability, "/type")));
    return forwards ? Advertisement.Role.Switch : Advertisement.Role.Station;
  }

  private static String text(JsonNode node, String pointer) {
    return DeviceText.of(node.at(pointer).asText());
  }
}
