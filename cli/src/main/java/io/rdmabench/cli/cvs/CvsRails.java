package io.rdmabench.cli.cvs;

import static io.rdmabench.model.input.SchemaValidator.isPlaceholder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** MORI's devices as rails, with the variables that say how it sends on them. */
final class CvsRails {
  static final String DEVICES = "MORI_RDMA_DEVICES";

  private static final String DSCP = "dscp";
  private static final Map<String, String> FIELDS =
      Map.of(
          "MORI_RDMA_TC",
          DSCP,
          "MORI_IO_TC",
          DSCP,
          "MORI_IO_SL",
          "serviceLevel",
          "MORI_RDMA_SL",
          "serviceLevel",
          "MORI_IB_GID_INDEX",
          "gidIndex");

  private CvsRails() {}

  /** Empty if no device is named, so that the rails are found. */
  static List<ObjectNode> of(JsonNode config, CvsFormat version, ImportNotes notes) {
    List<String> devices =
        version == CvsFormat.FLAT
            ? devices("mori_device_list", config.path("mori_device_list"))
            : devices("env." + DEVICES, config.path("env").path(DEVICES));
    if (devices.isEmpty()) {
      notes.remark(
          "No device is named, so the resource has no rails. It takes the chart's, or else finds"
              + " them.");
    }
    ObjectNode shared = Json.MAPPER.createObjectNode();
    String environment = version == CvsFormat.FLAT ? "container_config.env_dict" : "env";
    config
        .at("/" + environment.replace('.', '/'))
        .forEachEntry(
            (variable, value) -> {
              String path = environment + "." + variable;
              String field = FIELDS.get(variable);
              if (field != null && !devices.isEmpty() && !isPlaceholder(value.asText())) {
                // The traffic class's last two bits are ECN's.
                int number = number(path, value) / (field.equals(DSCP) ? 4 : 1);
                if (shared.path(field).asInt(number) == number) {
                  shared.put(field, number);
                } else {
                  notes.notCarried(
                      path,
                      "an earlier variable has set the rails' %s to another value."
                          .formatted(field));
                }
              } else if (!path.equals("env." + DEVICES)) {
                notes.notCarried(
                    path,
                    field == null
                        ? "rdmabench does not read this variable."
                        : "it needs a value, and the devices that it is for.");
              }
            });
    return devices.stream()
        .map(
            device -> {
              ObjectNode rail = shared.deepCopy();
              rail.putObject("match").put("device", device);
              return rail;
            })
        .toList();
  }

  private static List<String> devices(String path, JsonNode list) {
    Stream<String> parts =
        list.isArray()
            ? list.valueStream().map(JsonNode::asText)
            : Stream.of(list.asText("").split(",", -1));
    List<String> devices =
        parts
            .map(String::strip)
            .filter(name -> !name.isEmpty() && !isPlaceholder(name))
            .distinct()
            .toList();
    devices.stream()
        .filter(name -> !name.matches("\\w[\\w.-]{0,63}"))
        .findFirst()
        .ifPresent(
            name -> {
              throw new InvalidInputException(
                  "%s: \"%s\" is not the name of a device. List those to test, like rdma0,rdma1."
                      .formatted(path, name));
            });
    return devices;
  }

  private static int number(String path, JsonNode value) {
    if (!value.asText().strip().matches("[0-9]{1,3}")) {
      throw new InvalidInputException(
          "%s: %s is not a number from 0 to 255. Write it like \"104\".".formatted(path, value));
    }
    return Integer.parseInt(value.asText().strip());
  }
}
