package io.rdmabench.operator.config;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.json.Json;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.InstantSource;

/** The beans that come from the operator's environment. Tests supply their own. */
final class ConfigProducers {
  @Produces
  @Singleton
  OperatorConfig config() {
    String json =
        requireNonNull(
            System.getenv(OperatorConfig.VARIABLE),
            OperatorConfig.VARIABLE + " is not set. Install the operator with its Helm chart.");
    return Json.read(json, OperatorConfig.class);
  }

  @Produces
  @Singleton
  InstantSource clock() {
    return InstantSource.system();
  }
}
