package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.MeasurementException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NetlinkTest {
  private static ByteBuffer of(byte[]... parts) {
    var whole = new ByteArrayOutputStream();
    Stream.of(parts).forEach(whole::writeBytes);
    return ByteBuffer.wrap(whole.toByteArray()).order(ByteOrder.nativeOrder());
  }

  private static byte[] message(int type, byte[] body) {
    return ByteBuffer.allocate(16 + body.length)
        .order(ByteOrder.nativeOrder())
        .putInt(16 + body.length)
        .putShort((short) type)
        .put(16, body)
        .array();
  }

  private static byte[] pfcAnswer() {
    return of(
            new byte[4],
            NetlinkAttributes.encode(1, "eth0\0".getBytes(UTF_8)),
            NetlinkAttributes.encode(
                0x8000 | 13,
                of(
                        NetlinkAttributes.encode(1, new byte[59]),
                        NetlinkAttributes.encode(2, new byte[] {8, (byte) 0x88, 0}))
                    .array()))
        .array();
  }

  @Test
  void pfcIsFoundAmongPaddedAndNestedAttributes() {
    assertThat(FlowControl.prioritiesIn(of(pfcAnswer()))).contains(List.of(3, 7));
  }

  @Test
  void aResourceSummaryNeedsAllFourCounts() {
    assertThat(RdmaNetlink.summaryIn(summary("pd", "cq", "qp", "cm_id", "mr")))
        .contains(
            new RdmaNetlink.ResSummary(7, "mlx5_0", new ResourceUsage.ResourceCounts(3, 2, 5, 1)));
    assertThat(RdmaNetlink.summaryIn(summary("pd", "cq", "qp"))).isEmpty();
  }

  @Test
  void aQueuePairHasItsOwnerTypeAndState() {
    assertThat(queuePair(4242, 2, 3)).isEqualTo(new RdmaNetlink.ResEntry(4242L, null, "RC", "RTS"));
    assertThat(queuePair(0, 0xff, 6))
        .isEqualTo(new RdmaNetlink.ResEntry(null, null, "DRIVER", "ERR"));
    assertThat(queuePair(1, 5, 7))
        .isEqualTo(new RdmaNetlink.ResEntry(1L, null, "UNKNOWN", "UNKNOWN"));
  }

  /** A device's summary, in which the counts of the named resources are 1, 2, 3 and so on. */
  private static NetlinkAttributes summary(String... names) {
    var table = new ByteArrayOutputStream();
    for (int i = 0; i < names.length; i++) {
      ByteBuffer entry =
          of(
              NetlinkAttributes.encode(
                  RdmaNetlink.RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME,
                  (names[i] + "\0").getBytes(UTF_8)),
              NetlinkAttributes.encode(RdmaNetlink.RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR, i + 1));
      table.writeBytes(
          NetlinkAttributes.encode(RdmaNetlink.RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY, entry.array()));
    }
    return new NetlinkAttributes(
        of(
            NetlinkAttributes.encode(RdmaNetlink.RDMA_NLDEV_ATTR_DEV_INDEX, 7),
            NetlinkAttributes.encode(
                RdmaNetlink.RDMA_NLDEV_ATTR_DEV_NAME, "mlx5_0\0".getBytes(UTF_8)),
            NetlinkAttributes.encode(
                RdmaNetlink.RDMA_NLDEV_ATTR_RES_SUMMARY, table.toByteArray())));
  }

  private static RdmaNetlink.ResEntry queuePair(int thread, int type, int state) {
    return RdmaNetlink.entryIn(
        new NetlinkAttributes(
            of(
                NetlinkAttributes.encode(RdmaNetlink.RDMA_NLDEV_ATTR_RES_PID, thread),
                NetlinkAttributes.encode(
                    RdmaNetlink.RDMA_NLDEV_ATTR_RES_TYPE, new byte[] {(byte) type}),
                NetlinkAttributes.encode(
                    RdmaNetlink.RDMA_NLDEV_ATTR_RES_STATE, new byte[] {(byte) state}))));
  }

  @Test
  void aSettingThatTheDriverDoesNotReportIsUnknownAndNotOff() {
    assertThat(FlowControl.pause("lo")).isEmpty();
    assertThat(FlowControl.pfcPriorities("lo")).isEmpty();
    assertThat(FlowControl.pause("a-name-longer-than-any-interface")).isEmpty();
  }

  @Test
  void aDumpThatBreaksOffIsAnErrorAndNotAShortList() {
    var bodies = new ArrayList<ByteBuffer>();
    assertThat(Netlink.deliver(of(message(99, new byte[8])), bodies::add)).isFalse();
    assertThat(
            Netlink.deliver(
                of(message(99, new byte[4]), message(Netlink.NLMSG_DONE, new byte[4])),
                bodies::add))
        .isTrue();
    assertThat(bodies).map(ByteBuffer::limit).containsExactly(8, 4);
    assertThatThrownBy(
            () ->
                Netlink.deliver(
                    of(
                        message(
                            Netlink.NLMSG_DONE,
                            of(NetlinkAttributes.encode(0, -22)).position(4).compact().array())),
                    bodies::add))
        .hasMessageContaining("errno 22");
  }

  @Test
  void damagedAnswersAreReadOrRefusedButNeverCrash() {
    var random = new Random(5);
    int read = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] whole = message(99, pfcAnswer());
      byte[] damaged =
          Arrays.copyOf(
              whole, random.nextInt(4) == 0 ? 1 + random.nextInt(whole.length) : whole.length);
      IntStream.range(0, 4)
          .forEach(_ -> damaged[random.nextInt(damaged.length)] = (byte) random.nextInt());
      var found = new ArrayList<List<Integer>>();
      assertThat(
              catchThrowable(
                  () ->
                      Netlink.deliver(
                          of(damaged),
                          body -> FlowControl.prioritiesIn(body).ifPresent(found::add))))
          .satisfiesAnyOf(
              thrown -> assertThat(thrown).isNull(),
              thrown -> assertThat(thrown).isInstanceOf(MeasurementException.class));
      read += found.size();
    }
    assertThat(read).isBetween(1000, 19_000);
  }

  @Test
  void aRoutingRuleGivesItsSource() {
    byte[] source = NetlinkAttributes.encode(RoutingRules.FRA_SRC, new byte[] {10, 0, 0, 7});
    ByteBuffer rule = ByteBuffer.allocate(12 + source.length).put(2, (byte) 32).put(12, source);

    assertThat(RoutingRules.sourceOf(rule)).containsExactly(new IpAddress("10.0.0.7", 32, ""));
    assertThat(RoutingRules.sourceOf(ByteBuffer.allocate(12))).isEmpty();
    assertThat(RoutingRules.sourceOf(ByteBuffer.allocate(3))).isEmpty();
  }
}
