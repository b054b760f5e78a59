package io.rdmabench.runner.perftest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.engine.setup.ConnectionInfo;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a perftest client exchanges with its server before and after the traffic, in order. */
final class PerftestProtocol {
  /**
   * That of perftest 4.5. We announce it, since later servers keep its handshake for such a client.
   */
  private static final String OLDEST_VERSION = "6.06";

  /** The one exception, perftest 26.01, which compares its flags with those of every client. */
  private static final String NEGOTIATING_VERSION = "6.28";

  private static final int VERSION_BYTES = 16;
  private static final int PAGE_BYTES = 4096;
  private static final int CACHE_LINE_BYTES = 64;

  private static final int MAX_QUEUE_PAIRS = 16384;

  private final PerftestSocket socket;
  private final PerftestServer server;
  private final List<PingpongDest> localDests = new ArrayList<>();

  PerftestProtocol(PerftestSocket socket, PerftestServer server) {
    this.socket = socket;
    this.server = server;
  }

  /** Runs the handshake, and returns once the server's queue pairs are ready for ours. */
  ConnectionInfo open(ConnectionInfo ours) {
    String version = exchangeVersion();
    // The server lays out its buffer by the larger of the two page sizes and cache line sizes.
    socket.exchangeInt(PAGE_BYTES);
    socket.exchangeInt(CACHE_LINE_BYTES);
    int mtuBytes = Math.min(ours.mtuBytes(), exchangeMtu(ours.mtuBytes()));

    if (version.equals(NEGOTIATING_VERSION)) {
      Negotiation.exchange(socket, server);
    }
    Gid gid = ours.gid();
    String gidText = gid == null ? null : gid.value();
    for (QueuePair.QpAddress qp : ours.queuePairs()) {
      localDests.add(
          new PingpongDest(
              ours.lid(), ours.outstandingReads(), qp, ours.rkey(), ours.address(), gidText));
    }
    List<PingpongDest> theirs = exchangeAllDests();
    checkMemory(theirs);
    PingpongDest first = theirs.getFirst();
    return new ConnectionInfo(
        first.lid(),
        gid == null ? null : new Gid(0, gid.type(), requireNonNull(first.gid())),
        mtuBytes,
        outstandingReads(ours.outstandingReads(), first.outstandingReads()),
        theirs.stream().map(PingpongDest::qp).toList(),
        first.vaddr(),
        first.rkey());
  }

  /** Sends the server a result to print, in its own units, and lets it exit. */
  void close(Measurement result) {
    Bandwidth gbps = requireNonNull(result.bandwidthGbps());
    double unitsPerGigabit = server.flags().gigabits() ? 1 : 1e9 / Byte.SIZE / Sizes.MIB;
    synchronize();
    socket.exchangeLong(result.messageSizeBytes());
    socket.exchangeLong(result.messages());
    socket.exchangeLong(Double.doubleToLongBits(gbps.max() * unitsPerGigabit));
    socket.exchangeLong(Double.doubleToLongBits(gbps.mean() * unitsPerGigabit));
    socket.exchangeLong(Double.doubleToLongBits(result.messagesPerSecond() / 1e6));
    synchronize();
  }

  private String exchangeVersion() {
    byte[] answer =
        socket.exchange(Arrays.copyOf(OLDEST_VERSION.getBytes(US_ASCII), VERSION_BYTES));
    String version = new String(answer, US_ASCII).replaceFirst("(?s)\0.*", "");
    if (!version.matches("[0-9]{1,3}\\.[0-9]{1,8}")) {
      throw server.mismatch(
          "announced no version, so it is some other program",
          "Check the port, and leave --perftest out for rdmabench serve. On %s, run: %s"
              .formatted(server.address().host(), server.commandLine()));
    } else if (Double.parseDouble(version) < Double.parseDouble(OLDEST_VERSION)) {
      throw server.mismatch(
          "announces version %s, whose handshake rdmabench does not know".formatted(version),
          "Use one that announces %s or later (perftest 4.5), or run rdmabench serve there."
              .formatted(OLDEST_VERSION));
    }
    return version;
  }

  /** Exchanges MTUs, each as the ASCII digit of its {@code ibv_mtu}. */
  private int exchangeMtu(int mtuBytes) {
    int ourCode = VerbsDevice.mtuCode(mtuBytes);
    int code = socket.exchange(new byte[] {(byte) ('0' + ourCode), 0})[0] - '0';
    if (code < 1 || code > 5) {
      throw server.mismatch("sent something other than its MTU");
    }
    return VerbsDevice.mtuBytes(code);
  }

  /**
   * Exchanges the pingpong_dest of every queue pair. The server sends each of its own, connects
   * them, sends each again and then repeats the first. It never says how many it has, so they are
   * counted until the first recurs.
   */
  private List<PingpongDest> exchangeAllDests() {
    PingpongDest first = socket.exchangeDest(localDests.getFirst());
    checkAddressing(localDests.getFirst().gid(), first.gid());
    var theirs = new ArrayList<PingpongDest>();
    PingpongDest next = first;
    do {
      theirs.add(next);
      next = socket.exchangeDest(localDests.get(theirs.size() % localDests.size()));
    } while (!next.equals(first) && theirs.size() <= MAX_QUEUE_PAIRS);
    if (theirs.size() != localDests.size()) {
      throw server.mismatch(
          "has %s, and this test has %d"
              .formatted(Figures.count(theirs.size(), "queue pair"), localDests.size()));
    }
    localDests.stream().skip(1).forEach(socket::exchangeDest);
    synchronize();
    return theirs;
  }

  private void checkAddressing(@Nullable String ours, @Nullable String theirs) {
    if ((ours == null) != (theirs == null)
        || (ours != null && theirs != null && ours.contains(":") != theirs.contains(":"))) {
      throw server.mismatch(
          "has %s, and this end has %s".formatted(describeGid(theirs), describeGid(ours)),
          "Choose ports of one fabric with -d, and GIDs of one kind with -x, on either end. "
              + server.remedy());
    }
  }

  /**
   * Checks the server's buffer. The distance between two queue pairs' addresses reveals its message
   * size; with one queue pair, only a failed operation does.
   */
  private void checkMemory(List<PingpongDest> theirs) {
    if (theirs.stream().map(PingpongDest::rkey).distinct().count() > 1) {
      throw server.mismatch("registers memory for each queue pair separately (--mr_per_qp)");
    }
    long wanted = server.task().workload().messageSizeBytes();
    long room = theirs.size() == 1 ? wanted : theirs.get(1).vaddr() - theirs.getFirst().vaddr();
    if (room < wanted) {
      throw server.mismatch(
          "has room for messages of %s, and this test sends %s"
              .formatted(Sizes.format(room), Sizes.format(wanted)));
    }
  }

  private int outstandingReads(int ours, int theirs) {
    Settings settings = server.task().settings();
    int needed = requireNonNullElse(settings.outstandingReads(), 1);
    if (settings.operation() != Operation.Read) {
      return ours;
    } else if (theirs < needed) {
      throw server.mismatch(
          "allows %s at once, and this test needs %d"
              .formatted(Figures.count(theirs, "read"), needed));
    }
    return Math.min(ours, theirs);
  }

  private void synchronize() {
    socket.exchangeDest(localDests.getFirst());
  }

  private static String describeGid(@Nullable String gid) {
    return gid == null ? "no GID" : "the GID " + gid;
  }
}
