package io.rdmabench.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.json.Json;
import io.rdmabench.operator.config.OperatorConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What Helm hands the operator for some values, so that no test repeats the chart's defaults. */
final class ChartValues {
  private static final Map<String, OperatorConfig> RENDERED = new ConcurrentHashMap<>();

  private ChartValues() {}

  /** Each is name=value. */
  static OperatorConfig installation(String... values) {
    return RENDERED.computeIfAbsent(String.join(",", values), ChartValues::render);
  }

  private static OperatorConfig render(String values) {
    var helm =
        new ProcessBuilder(
                "helm",
                "template",
                System.getProperty("rdmabench.root") + "/helm/rdmabench",
                "--namespace=rdmabench",
                "--set=image.registry=registry.example.com," + values)
            .redirectErrorStream(true);
    helm.environment().put("KUBECONFIG", "/dev/null");
    try {
      String manifests = new String(helm.start().getInputStream().readAllBytes(), UTF_8);
      String quoted =
          manifests
              .lines()
              .dropWhile(line -> !line.contains(OperatorConfig.VARIABLE))
              .skip(1)
              .findFirst()
              .orElseThrow(() -> new AssertionError(manifests))
              .replaceFirst(" *value: ", "");
      return Json.read(Json.read(quoted, String.class), OperatorConfig.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
