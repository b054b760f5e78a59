package io.rdmabench.analysis.select;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.protocol.Selection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostSelectionTest {
  private static final SequencedMap<String, Map<String, String>> PLAIN =
      hosts(Map.of(), Map.of(), Map.of());
  private static final SequencedMap<String, Map<String, String>> RACKED =
      hosts(Map.of("rack", "x"), Map.of("rack", "y"), Map.of("rack", "x"));

  @Test
  void theSpecMayNarrowTheList() {
    assertThat(HostSelection.select(plan("{}"), PLAIN).nodes()).containsExactly("c", "a", "b");
    assertThat(HostSelection.select(plan("{nodes: {names: [b, c]}}"), PLAIN).nodes())
        .containsExactly("b", "c");
    Plan selecting = plan("{nodes: {selector: {matchLabels: {rack: x}}}}");
    assertThat(HostSelection.select(selecting, RACKED).nodes()).containsExactly("c", "b");
    assertThat(HostSelection.select(selecting, PLAIN).nodes()).containsExactly("c", "a", "b");
  }

  @Test
  void labelsMakeTheTopologyGroups() {
    assertThat(HostSelection.select(plan("{nodes: {topologyLabel: rack}}"), RACKED).groups())
        .isEqualTo(Map.of("c", "x", "a", "y", "b", "x"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {nodes: {names: [a, z]}}                         | The spec names z
          {pattern: {type: Pairs, pairs: [{client: a, server: z}]}}            | The spec names z
          {nodes: {topologyLabel: leaf}}                   | leaf is missing from c, a, b
          {nodes: {selector: {matchLabels: {rack: z}}}}    | no host matches
          {nodes: {names: [a]}}                            | has no pair among a
          """)
  void aSpecThatDoesNotFitTheHostsIsRefused(String spec, String why) {
    assertThatThrownBy(() -> HostSelection.select(plan(spec), RACKED))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(why);
  }

  @Test
  void onlyASkipThatTheUserWroteExcusesABusyHost() {
    Selection selection = HostSelection.select(plan("{}"), PLAIN);

    assertThat(HostSelection.naming(plan("{}"), selection).namedNodes())
        .containsExactly("c", "a", "b");
    assertThat(HostSelection.naming(plan("{nodes: {whenBusy: Skip}}"), selection).namedNodes())
        .isEmpty();
  }

  private static SequencedMap<String, Map<String, String>> hosts(
      Map<String, String> c, Map<String, String> a, Map<String, String> b) {
    var hosts = new LinkedHashMap<String, Map<String, String>>();
    hosts.put("c", c);
    hosts.put("a", a);
    hosts.put("b", b);
    return hosts;
  }

  private static Plan plan(String spec) {
    String file = "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec: " + spec;
    return Planner.plan(ResourceFile.read(file.getBytes(UTF_8)).specOrEmpty(), Policy.DEFAULT);
  }
}
