package io.rdmabench.acceptance.cluster;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.rdmabench.acceptance.Command;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** Runs the chart's health checks for Argo CD, in the version of Lua that Argo CD has. */
final class ArgoHealth {
  private static final String LUA =
      Command.of("scripts/debian-program", "lua5.1").run().ok().strip();

  private ArgoHealth() {}

  static String of(HasMetadata resource) {
    try {
      Map<String, Map<String, String>> patch =
          new Yaml()
              .load(
                  Files.readString(
                      Command.ROOT.resolve("helm/rdmabench/files/argocd-health.yaml")));
      String check =
          patch
              .get("data")
              .get("resource.customizations.health.rdmabench.io_" + resource.getKind());
      return Command.of(LUA, "-")
          .input(
              "obj = %s\nio.write((function() %s end)().status)"
                  .formatted(literal(Json.MAPPER.valueToTree(resource)), check))
          .run()
          .ok();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String literal(JsonNode value) {
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(
              field -> "[%s] = %s".formatted(Json.write(field.getKey()), literal(field.getValue())))
          .collect(joining(", ", "{", "}"));
    }
    return value.isArray()
        ? value.valueStream().map(ArgoHealth::literal).collect(joining(", ", "{", "}"))
        : value.toString();
  }
}
