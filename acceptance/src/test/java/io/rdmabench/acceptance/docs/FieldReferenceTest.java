package io.rdmabench.acceptance.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FieldReferenceTest {
  private static final Path ROOT = Path.of(System.getProperty("rdmabench.root"));

  @Test
  void theCommittedPageIsWhatTheCrdsGive() throws IOException {
    Path page = ROOT.resolve("docs/reference/fields.md");
    String fresh = FieldReference.of(crds());
    if (Boolean.getBoolean("rdmabench.generate")) {
      Files.writeString(page, fresh);
    }

    assertThat(page).as("docs/reference/fields.md is stale. Run make generate").hasContent(fresh);
  }

  @Test
  void everyDescriptionIsThereAndATemplateLinksToTheSpecThatItRepeats() throws IOException {
    String page = FieldReference.of(crds()).replace("\\", "");

    assertThat(
            crds().stream()
                .flatMap(crd -> crd.findValues("description").stream())
                .filter(JsonNode::isTextual)
                .map(text -> text.asText().replace("\\", "")))
        .isNotEmpty()
        .allMatch(page::contains);
    assertThat(page.substring(page.indexOf("### RdmaBenchmarkSchedule.spec.template")))
        .contains("| `tests` | list of [object](#rdmabenchmarkspectests)");
  }

  private static List<JsonNode> crds() throws IOException {
    var crds = new ArrayList<JsonNode>();
    try (Stream<Path> files = Files.list(ROOT.resolve("helm/rdmabench/crds"))) {
      for (Path file : files.sorted().toList()) {
        crds.add(new YAMLMapper().readTree(file.toFile()));
      }
    }
    return crds;
  }
}
