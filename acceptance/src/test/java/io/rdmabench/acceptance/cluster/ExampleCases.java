package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.InProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every file of examples/. */
class ExampleCases extends Cases {
  static Stream<String> examples() {
    return Stream.of(
            Command.ROOT.resolve("examples").toFile().list((_, name) -> name.endsWith(".yaml")))
        .sorted();
  }

  @ParameterizedTest
  @MethodSource("examples")
  void theApiServerAndThePlannerAccept(String example) throws IOException {
    Path file = Command.ROOT.resolve("examples").resolve(example);
    ObjectNode resource =
        (ObjectNode)
            cluster
                .admin()
                .getKubernetesSerialization()
                .unmarshal(Files.readString(file), JsonNode.class);
    // Under another name, since a case may have applied it for real.
    resource.withObject("metadata").put("name", id);
    String plural = resource.get("kind").asText().toLowerCase(Locale.ROOT) + "s";

    assertThat(
            cluster
                .admin()
                .raw(
                    "/apis/rdmabench.io/v1alpha1/%s?fieldValidation=Strict&dryRun=All"
                        .formatted(plural),
                    "POST",
                    resource))
        .contains("creationTimestamp");
    InProcess.run("validate", "-f", file).ok();
  }
}
