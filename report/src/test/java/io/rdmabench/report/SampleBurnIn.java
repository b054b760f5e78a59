package io.rdmabench.report;

import io.rdmabench.analysis.simulation.BurnInRun;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.results.Report;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * An all-to-all in which one link flaps in pass 20, and another card is hot and slow from 61 to 80.
 */
public final class SampleBurnIn {
  public static final Report REPORT = run();

  private SampleBurnIn() {}

  private static Report run() {
    var burnIn = new BurnInRun(PatternSpec.Type.AllToAll, 6).flapping("n1/mlx5_0", 20);
    IntPredicate isHot = pass -> pass > 60 && pass <= 80;
    var flap = burnIn.rises;
    burnIn.rises =
        port ->
            port.equals("n5/mlx5_0") && burnIn.begins(9)
                ? Map.of("symbol_error", 7L)
                : flap.apply(port);
    burnIn.celsius = port -> port.equals("n3/mlx5_1") && isHot.test(burnIn.pass()) ? 101 : 60;
    return burnIn
        .slowing("n1/mlx5_0", 0, pass -> pass == 20)
        .slowing("n3/mlx5_1", 0.5, isHot)
        .report();
  }
}
