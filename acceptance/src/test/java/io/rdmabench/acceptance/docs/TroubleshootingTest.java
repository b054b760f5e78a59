package io.rdmabench.acceptance.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.finding.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TroubleshootingTest {
  @Test
  void everyReasonThatThePageNamesExists() throws IOException {
    List<String> named =
        Files.readAllLines(
                Path.of(System.getProperty("rdmabench.root"), "docs/tasks/troubleshooting.md"))
            .stream()
            .filter(line -> line.startsWith("| "))
            .flatMap(row -> Stream.of(row.split("\\|")[2].split(",")))
            .filter(cell -> cell.contains("`"))
            .map(cell -> cell.replace("`", "").strip())
            .toList();

    assertThat(named)
        .isNotEmpty()
        .isSubsetOf(Stream.of(Reason.values()).map(Reason::name).toList());
  }
}
