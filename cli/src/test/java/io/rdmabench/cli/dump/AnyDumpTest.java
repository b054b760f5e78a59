package io.rdmabench.cli.dump;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.cabling.CablingChecks;
import io.rdmabench.analysis.judge.TopologyVerdict;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.topology.Topology;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Properties of the parsers, on random subnets in every form. */
class AnyDumpTest {
  private static final int SEEDS = Integer.getInteger("rdmabench.seeds", 100);

  @ParameterizedTest
  @EnumSource
  void whatIsPrintedIsReadBack(PrintedForm form) {
    for (int seed = 0; seed < SEEDS; seed++) {
      var subnet = new RandomSubnet(seed);
      if (!form.listsAdapters()
          && subnet.nodes.stream()
              .anyMatch(node -> !node.isSwitch() && node.description().startsWith("MF0;"))) {
        continue;
      }

      Dump dump = Dump.parse("dump", form.print(subnet));

      assertThat(RandomSubnet.cablesOf(dump)).as("seed " + seed).isEqualTo(subnet.cables());
      assertThat(dump.findings()).isEmpty();
      if (form != PrintedForm.IBLINKINFO_OLD) {
        assertThat(dump.nodes()).as("seed " + seed).hasSameSizeAs(subnet.nodes);
      }
    }
  }

  /** A list of switches alone cannot show a cut among the last ports of its last switch. */
  @ParameterizedTest
  @EnumSource
  void aCutThatLosesACableIsRefusedWithALine(PrintedForm form) {
    int refusals = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      var subnet = new RandomSubnet(seed);
      String text = form.print(subnet);
      int end = new Random(seed).nextInt(text.indexOf('\n', 1) + 1, text.length());
      for (String cut :
          List.of(text.substring(0, end), text.substring(0, text.lastIndexOf('\n', end) + 1))) {
        try {
          List<String> cables = RandomSubnet.cablesOf(Dump.parse("dump", cut));
          if (form.listsAdapters()) {
            assertThat(cables).as("seed " + seed).hasSameSizeAs(subnet.cables());
          }
        } catch (InvalidInputException e) {
          assertThat(e).as("seed " + seed).hasMessageStartingWith("dump, line ");
          refusals++;
        }
      }
    }
    assertThat(refusals).isGreaterThan(SEEDS);
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedDumpIsRefusedOrCanBeChecked(PrintedForm form) {
    for (int seed = 0; seed < 2 * SEEDS; seed++) {
      String text = damaged(form.print(new RandomSubnet(seed)), new Random(seed));
      try {
        var topology = new Topology(Dump.parse("dump", text).nodes());

        assertThat(
                TopologyVerdict.of(
                        topology, CablingChecks.of(topology, _ -> true, Duration.ofMinutes(1)))
                    .message())
            .isNotBlank();
      } catch (InvalidInputException e) {
        assertThat(e).as("seed " + seed).hasMessageStartingWith("dump, line ");
      }
    }
  }

  private static String damaged(String original, Random random) {
    var text = new StringBuilder(original);
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(text.length());
      int from = random.nextInt(original.length());
      switch (random.nextInt(4)) {
        case 0 -> text.setCharAt(at, (char) random.nextInt(256));
        case 1 -> text.delete(at, at + random.nextInt(80));
        case 2 -> text.insert(at, "9".repeat(random.nextInt(20)));
        default ->
            text.insert(
                text.lastIndexOf("\n", at) + 1,
                original.substring(
                    original.lastIndexOf('\n', from) + 1, original.indexOf('\n', from) + 1));
      }
    }
    return text.toString();
  }
}
