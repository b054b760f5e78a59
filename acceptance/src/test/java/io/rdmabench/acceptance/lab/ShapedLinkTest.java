package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rdmabench.model.measurement.Measurement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** On a link of a known rate, beside perftest. */
@Tag("lab")
class ShapedLinkTest {
  @Test
  void writeBandwidthIsWithinATenthOfPerftests() {
    Lab.serve("node2");
    String flags = " -d rxe0 -x 1 -F -s 65536 -t 16 -n 400 --qp-timeout 18 --report_gbits";
    try (var _ = Lab.shape("node1", Lab.SHAPED_MEGABITS);
        var _ = Lab.shape("node2", Lab.SHAPED_MEGABITS)) {
      Measurement ours =
          Lab.runAgainstNode2("write-bw", "-s", "64K", "-t", 16, "-n", 400)
              .run()
              .report()
              .measurements()
              .getFirst();
      try (var _ = Lab.on("node2", "sh", "-c", "timeout 120 ib_write_bw" + flags).start()) {
        Lab.sh(
            "node2",
            "timeout 60 sh -c 'until ss -Hltn sport = :18515 | grep -q .; do sleep 0.2; done'");
        // Its bandwidth has two decimals, which is too few here; its message rate, in millions a
        // second, has six.
        double theirGbps =
            Double.parseDouble(
                    Lab.sh(
                        "node1", "ib_write_bw node2" + flags + " | awk '$1 == 65536 {print $5}'"))
                * 1e6
                * 65536
                * 8e-9;

        assertThat(ours.bandwidthGbps().mean())
            .isCloseTo(theirGbps, withinPercentage(10))
            .isLessThan(Lab.SHAPED_MEGABITS / 1e3);
      }
    }
  }
}
