package io.rdmabench.cli.cvs;

import static io.rdmabench.model.input.SchemaValidator.isPlaceholder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Turns MORI's devices into rails, and its environment variables into their settings. */
final class CvsRails {
  static final String DEVICES = "MORI_RDMA_DEVICES";

  /** The field of a rail that each variable sets. */
  private static final Map<String, String> FIELDS =
      Map.ofEntries(
          Map.entry("MORI_RDMA_TC", "dscp"),
          Map.entry("MORI_IO_TC", "dscp"),
          Map.entry("MORI_IO_SL", "serviceLevel"),
          Map.entry("MORI_RDMA_SL", "serviceLevel"),
          Map.entry("MORI_IB_GID_INDEX", "gidIndex"));

  private CvsRails() {}

  /** Returns no rails if no device is named, so that they are discovered. */
  static List<ObjectNode> of(JsonNode config, CvsFormat format, ImportNotes notes) {
    List<String> devices =
        format == CvsFormat.FLAT
            ? devices("mori_device_list", config.path("mori_device_list"))
            : devices("env." + DEVICES, config.path("env").path(DEVICES));
    if (devices.isEmpty()) {
      notes.remark(
          "No device is named, so the resource has no rails. It takes the chart's, or else finds"
              + " them.");
    }
    ObjectNode shared = Json.MAPPER.createObjectNode();
    String environment = format == CvsFormat.FLAT ? "container_config.env_dict" : "env";
    for (var variable : config.at("/" + environment.replace('.', '/')).properties()) {
      String path = environment + "." + variable.getKey();
      String field = FIELDS.get(variable.getKey());
      if (field == null) {
        if (!path.equals("env." + DEVICES)) {
          notes.notCarried(path, "rdmabench does not read this variable.");
        }
      } else if (devices.isEmpty() || isPlaceholder(variable.getValue().asText())) {
        notes.notCarried(path, "it needs a value, and the devices that it is for.");
      } else {
        // The DSCP is the traffic class without its two ECN bits.
        int number = number(path, variable.getValue()) / (field.equals("dscp") ? 4 : 1);
        if (shared.path(field).asInt(number) == number) {
          shared.put(field, number);
        } else {
          notes.notCarried(
              path, "an earlier variable has set the rails' %s to another value.".formatted(field));
        }
      }
    }
    return devices.stream()
        .map(device -> shared.deepCopy().putPOJO("match", Map.of("device", device)))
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
    for (String name : devices) {
      if (!name.matches("\\w[\\w.-]{0,63}")) {
        throw new InvalidInputException(
            path,
            "\"%s\" is not the name of a device. List those to test, like rdma0,rdma1."
                .formatted(name));
      }
    }
    return devices;
  }

  private static int number(String path, JsonNode value) {
    if (!value.asText().strip().matches("[0-9]{1,3}")) {
      throw new InvalidInputException(
          path, "%s is not a number from 0 to 255. Write it like \"104\".".formatted(value));
    }
    return Integer.parseInt(value.asText().strip());
  }
}
