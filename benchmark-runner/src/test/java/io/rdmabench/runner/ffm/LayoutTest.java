package io.rdmabench.runner.ffm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks our offsets, sizes and constants against the C headers, with each architecture's compiler.
 */
class LayoutTest {
  /** The classes that copy from C headers, by name since most are private to their packages. */
  private static final List<String> BINDINGS =
      List.of(
          "Libc",
          "Errno",
          "verbs.Verbs",
          "verbs.VerbsStructs",
          "verbs.RdmaCm",
          "verbs.VerbsDevice",
          "umad.Umad",
          "umad.UmadAgent",
          "linux.BlockDevices",
          "linux.Netlink",
          "linux.RdmaNetlink",
          "linux.Ethtool",
          "linux.EthtoolNetlink",
          "linux.PacketSockets",
          "linux.InetSockets",
          "linux.UdpProbe",
          "linux.TcpSocket",
          "linux.SocketPoll",
          "linux.RoutingRules",
          "linux.FlowControl");

  private static final String HEADERS =
      """
      #define _GNU_SOURCE
      #include <net/if.h>
      #include <linux/in6.h> // It hides some constants once netinet/in.h is included.
      #include <errno.h>
      #include <fcntl.h>
      #include <infiniband/umad.h>
      #include <infiniband/verbs.h>
      #include <linux/dcbnl.h>
      #include <linux/errqueue.h>
      #include <linux/ethtool.h>
      #include <linux/ethtool_netlink.h>
      #include <linux/genetlink.h>
      #include <linux/icmp.h>
      #include <linux/icmpv6.h>
      #include <linux/if_packet.h>
      #include <linux/fib_rules.h>
      #include <linux/loop.h>
      #include <linux/rtnetlink.h>
      #include <linux/sockios.h>
      #include <rdma/rdma_netlink.h>
      #include <linux/mman.h>
      #include <netinet/in.h>
      #include <netinet/tcp.h>
      #include <poll.h>
      #include <rdma/rdma_cma.h>
      #include <stddef.h>
      #define BEFORE_CONTEXT(call) \\
        (offsetof(struct verbs_context, context) - offsetof(struct verbs_context, call))
      #define QUERY_PORT_BEFORE_CONTEXT_BYTES BEFORE_CONTEXT(query_port)
      #define ALLOC_TD_BEFORE_CONTEXT_BYTES BEFORE_CONTEXT(alloc_td)
      #define DEALLOC_TD_BEFORE_CONTEXT_BYTES BEFORE_CONTEXT(dealloc_td)
      #define ALLOC_PARENT_DOMAIN_BEFORE_CONTEXT_BYTES BEFORE_CONTEXT(alloc_parent_domain)
      """;

  @Struct("ibv_wc")
  interface Mistaken {
    int BYTES = 40;
    StructField WR_ID = new StructField("wr_id", 0, 8);
    StructField STATUS = new StructField("status", 12, 4);
    StructField BYTE_LEN = new StructField("byte_len", 20, 8);
  }

  interface MistakenConstants {
    int IBV_WR_SEND = 3;
  }

  @ParameterizedTest
  @ValueSource(strings = {"CC_X86_64", "CC_AARCH64"})
  void everyLayoutAndConstantMatchesTheHeaders(String compiler) throws Exception {
    var claims = new ArrayList<String>();
    for (String name : BINDINGS) {
      claims(Class.forName(getClass().getPackageName() + "." + name)).forEach(claims::add);
    }

    assertThat(claims)
        .contains(
            "offsetof(struct ibv_context, ops.post_send) == 208",
            "sizeof(struct pollfd) == 8",
            "QUERY_PORT_BEFORE_CONTEXT_BYTES == 320",
            "IBV_WC_RETRY_EXC_ERR == 12");
    assertThat(complaints(compiler, claims)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CC_X86_64", "CC_AARCH64"})
  void aWrongOffsetWidthSizeOrConstantIsCaught(String compiler) throws Exception {
    List<String> claims =
        Stream.of(Mistaken.class, MistakenConstants.class).flatMap(LayoutTest::claims).toList();

    String complaints = complaints(compiler, claims);

    assertThat(claims.stream().filter(claim -> complaints.contains("failed: \"" + claim)))
        .containsExactlyInAnyOrder(
            "sizeof(struct ibv_wc) == 40",
            "offsetof(struct ibv_wc, status) == 12",
            "sizeof(((struct ibv_wc *) 0)->byte_len) == 8",
            "IBV_WR_SEND == 3");
  }

  /**
   * Returns the layouts and constants of a class and its nested types, as C expressions. A private
   * constant is ours and not a header's.
   */
  private static Stream<String> claims(Class<?> type) {
    return Stream.concat(
        Stream.of(type.getDeclaredFields())
            .filter(
                member ->
                    Modifier.isStatic(member.getModifiers())
                        && !Modifier.isPrivate(member.getModifiers()))
            .flatMap(member -> claims(type.getAnnotation(Struct.class), member)),
        Stream.of(type.getDeclaredClasses()).flatMap(LayoutTest::claims));
  }

  private static Stream<String> claims(Struct struct, java.lang.reflect.Field member) {
    member.setAccessible(true);
    try {
      return switch (member.get(null)) {
        case StructField(String name, int offset, int sizeBytes) ->
            Stream.of(
                "offsetof(struct %s, %s) == %d".formatted(struct.value(), name, offset),
                "sizeof(((struct %s *) 0)->%s) == %d".formatted(struct.value(), name, sizeBytes));
        case Number bytes when member.getName().equals("BYTES") ->
            Stream.of("sizeof(struct %s) == %s".formatted(struct.value(), bytes));
        case Number value -> Stream.of("%s == %s".formatted(member.getName(), value));
        default -> Stream.of();
      };
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  private static String complaints(String compiler, List<String> claims) throws Exception {
    Process process =
        new ProcessBuilder(
                System.getenv(compiler),
                "-fsyntax-only",
                "-isystem",
                System.getenv("RDMA_CORE") + "/include",
                "-xc",
                "-")
            .redirectErrorStream(true)
            .start();
    try (var source = process.outputWriter(UTF_8)) {
      source.write(HEADERS);
      for (String claim : claims) {
        source.write("_Static_assert(%1$s, \"%1$s\");\n".formatted(claim));
      }
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor() == 0).as(output).isEqualTo(output.isEmpty());
    return output;
  }
}
