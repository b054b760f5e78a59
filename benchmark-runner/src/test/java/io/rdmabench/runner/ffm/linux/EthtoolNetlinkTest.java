package io.rdmabench.runner.ffm.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class EthtoolNetlinkTest {
  private static NetlinkAttributes fecReply(long... uncorrectable) {
    ByteBuffer counts =
        ByteBuffer.allocate(uncorrectable.length * Long.BYTES).order(ByteOrder.nativeOrder());
    counts.asLongBuffer().put(uncorrectable);
    byte[] reply =
        NetlinkAttributes.encode(
            EthtoolNetlink.ETHTOOL_A_FEC_STATS | EthtoolNetlink.NLA_F_NESTED,
            NetlinkAttributes.encode(EthtoolNetlink.ETHTOOL_A_FEC_STAT_UNCORR, counts.array()));
    return new NetlinkAttributes(ByteBuffer.wrap(reply).order(ByteOrder.nativeOrder()));
  }

  @Test
  void theTotalOfUncorrectableBlocksComesBeforeTheLanes() {
    assertThat(EthtoolNetlink.uncorrectableIn(fecReply(7, 3, 4))).contains(7L);
    assertThat(EthtoolNetlink.uncorrectableIn(fecReply())).isEmpty();
  }

  /** A request that the kernel cannot parse gets EINVAL instead. */
  @Test
  void theKernelUnderstandsTheRequestsAndLoopbackHasNoAnswer() {
    assertThatThrownBy(() -> EthtoolNetlink.askFec("lo")).hasMessageContaining("(errno 95)");
    // Without CAP_NET_ADMIN it is EPERM.
    assertThatThrownBy(() -> EthtoolNetlink.askModule("lo", 0x50, 0x11, 154, 53))
        .hasMessageFindingMatch("\\(errno (95|1)\\)");
    assertThat(EthtoolNetlink.uncorrectableFecBlocks("lo")).isEmpty();
    assertThat(EthtoolNetlink.moduleMemory("lo", 0x50, 0, 0, 3)).isEmpty();
  }
}
