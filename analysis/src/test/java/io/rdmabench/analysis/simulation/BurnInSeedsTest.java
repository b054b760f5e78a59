package io.rdmabench.analysis.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Burn-ins on noisy fabrics of every build. {@code -Drdmabench.seeds=1000} tries more. */
class BurnInSeedsTest {
  private static final int SEEDS = Integer.getInteger("rdmabench.seeds", 6);

  private static BurnInRun burnIn(PatternSpec.Type pattern, int seed) {
    var random = new SplittableRandom(seed);
    ModelFabric.Shape shape = SeededRun.shape(seed % 4 == 0 ? 16 : 8, random.nextBoolean(), random);
    return new BurnInRun(new ModelFabric(shape, seed), pattern, "");
  }

  @ParameterizedTest
  @EnumSource(names = {"Ring", "AllToAll", "AllReduce"})
  void healthyFabricsPassAllTheirPasses(PatternSpec.Type pattern) {
    var others = new ArrayList<String>();
    for (int seed = 0; seed < SEEDS; seed++) {
      Verdict verdict = burnIn(pattern, seed).verdict();
      if (verdict.phase() != Phase.Passed) {
        others.add("seed %d: %s".formatted(seed, verdict.message()));
      }
    }
    assertThat(others).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"Ring", "AllToAll", "AllReduce"})
  void aPortThatIsSlowForSomeHoursFailsTheRunAndNoOtherIsBlamed(PatternSpec.Type pattern) {
    var wrong = new ArrayList<String>();
    int named = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      BurnInRun burnIn = burnIn(pattern, seed);
      var random = new SplittableRandom(-seed);
      String port = burnIn.fabric.ports().get(random.nextInt(burnIn.fabric.ports().size()));
      int from = random.nextInt(1, 80);
      int to = from + random.nextInt(1, 17);
      Verdict verdict = burnIn.slowing(port, 0.1, pass -> pass >= from && pass < to).verdict();
      // The halves of a Socket Direct card share their cable.
      Predicate<String> isSlow =
          suspect -> burnIn.fabric.cables(suspect).equals(burnIn.fabric.cables(port));
      if (verdict.phase() != Phase.Failed || !verdict.suspects().stream().allMatch(isSlow)) {
        wrong.add("seed %d, %s: %s".formatted(seed, port, verdict.message()));
      }
      named += verdict.suspects().contains(port) ? 1 : 0;
    }
    System.out.printf("%s: %d of %d ports were named.%n", pattern, named, SEEDS);
    assertThat(wrong).isEmpty();
    if (pattern != PatternSpec.Type.AllReduce) {
      assertThat(named).isGreaterThanOrEqualTo(SEEDS * 2 / 3);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"Ring", "AllToAll", "AllReduce"})
  void anUplinkThatIsSlowForSomeHoursGetsNoPortBlamed(PatternSpec.Type pattern) {
    var wrong = new ArrayList<String>();
    int failed = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      var random = new SplittableRandom(seed);
      var fabric =
          new ModelFabric(
              new ModelFabric.Shape(8, 1)
                  .leafSpine(4, 4)
                  .with(shape -> shape.namesFollowRacks = random.nextBoolean()),
              seed);
      BurnInRun burnIn =
          new BurnInRun(fabric, pattern, "")
              .slowing(
                  List.of(fabric.uplink(0, 0, random.nextInt(4))),
                  0.1,
                  pass -> pass > 40 && pass < 50);
      Verdict verdict = burnIn.verdict();
      // No flow of a ring need cross that uplink.
      boolean wasCrossed =
          burnIn.run.measurements().stream().anyMatch(each -> each.bandwidthGbps().mean() < 40);
      if (!verdict.suspects().isEmpty()
          || (pattern != PatternSpec.Type.AllToAll
              && wasCrossed != (verdict.phase() == Phase.Failed))) {
        wrong.add("seed %d: %s".formatted(seed, verdict.message()));
      }
      failed += verdict.phase() == Phase.Failed ? 1 : 0;
    }
    System.out.printf("%s: %d of %d runs with a slow uplink failed.%n", pattern, failed, SEEDS);
    assertThat(wrong).isEmpty();
    assertThat(failed).isGreaterThanOrEqualTo(pattern == PatternSpec.Type.AllToAll ? SEEDS : 1);
  }
}
