package io.rdmabench.analysis.compare;

import io.rdmabench.analysis.results.FlowSum;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Workload;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * One workload's figures in one run. Each is packed with its link into a long, since a run may have
 * millions.
 */
final class Readings {
  private static final int MANY_PEERS = -1;

  final String test;
  final WorkloadKey like;

  private final LongStream.Builder taken = LongStream.builder();
  private final Map<Meeting, FlowSum> incasts = new HashMap<>();
  private final LongStream.Builder takenFaces = LongStream.builder();
  private long[] byLink = new long[0];

  /** Empty unless the faces were given, and are not to be worked out from the links. */
  private long[] givenFaces = new long[0];

  /** A port in one of its two roles. */
  record Face(int port, boolean client) {
    int linkTo(int peer) {
      return client ? PortNumbers.link(port, peer) : PortNumbers.link(peer, port);
    }
  }

  /** The best that a face did with any peer, which a slow peer therefore does not spoil. */
  record Best(float figure, int peer) {
    boolean hadOnePeer() {
      return peer != MANY_PEERS;
    }
  }

  private record Meeting(int round, int target) {}

  Readings(String test, WorkloadKey like) {
    this.test = test;
    this.like = like;
  }

  String label() {
    return Workload.label(test, like.messageSizeBytes(), like.queuePairs());
  }

  void add(int link, double figure) {
    taken.add(pack(link, (float) figure));
  }

  /** For figures from several runs, where a link that one end remembers is no news of the other. */
  void addFace(Face face, float best) {
    takenFaces.add(pack(PortNumbers.link(face.port(), face.client() ? 1 : 0), best));
  }

  /** One flow of an incast says only how the port shared itself out, so their sum is kept. */
  void addFlow(int target, Measurement flow) {
    incasts.merge(new Meeting(flow.round(), target), FlowSum.of(flow), FlowSum::plus);
  }

  /** Ends the adding, and keeps the best figure of each link, so that a retest clears a low one. */
  void seal() {
    incasts.forEach(
        (meeting, sum) ->
            add(
                PortNumbers.link(meeting.target(), meeting.target()),
                sum.gbps(like.messageSizeBytes())));
    incasts.clear();
    givenFaces = takenFaces.build().toArray();
    // Floats that are not negative sort as their bits do.
    long[] all = taken.build().sorted().toArray();
    int better = like.metric().isTime() ? -1 : 1;
    byLink =
        IntStream.range(0, all.length)
            .filter(
                i ->
                    i + better < 0
                        || i + better == all.length
                        || linkIn(all[i + better]) != linkIn(all[i]))
            .mapToLong(i -> all[i])
            .toArray();
  }

  IntStream links() {
    return Arrays.stream(byLink).mapToInt(Readings::linkIn);
  }

  IntStream linksFrom(int client) {
    return IntStream.range(positionOf(PortNumbers.link(client, 0)), byLink.length)
        .map(position -> linkIn(byLink[position]))
        .takeWhile(link -> PortNumbers.client(link) == client);
  }

  BitSet ports() {
    var ports = new BitSet();
    faces().keySet().forEach(face -> ports.set(face.port()));
    return ports;
  }

  Optional<Float> figureOf(int link) {
    int position = positionOf(link);
    return position < byLink.length && linkIn(byLink[position]) == link
        ? Optional.of(figureIn(byLink[position]))
        : Optional.empty();
  }

  Map<Face, Best> faces() {
    var faces = new LinkedHashMap<Face, Best>();
    for (long packed : givenFaces) {
      faces.put(
          new Face(PortNumbers.client(linkIn(packed)), PortNumbers.server(linkIn(packed)) == 1),
          new Best(figureIn(packed), MANY_PEERS));
    }
    if (!faces.isEmpty()) {
      return faces;
    }
    BinaryOperator<Best> ofBoth =
        (one, other) -> new Best(like.metric().better(one.figure(), other.figure()), MANY_PEERS);
    for (long packed : byLink) {
      int client = PortNumbers.client(linkIn(packed));
      int server = PortNumbers.server(linkIn(packed));
      faces.merge(new Face(client, true), new Best(figureIn(packed), server), ofBoth);
      faces.merge(new Face(server, false), new Best(figureIn(packed), client), ofBoth);
    }
    return faces;
  }

  private int positionOf(int link) {
    int found = Arrays.binarySearch(byLink, (long) link << Integer.SIZE);
    return found < 0 ? -found - 1 : found;
  }

  private static long pack(int link, float figure) {
    return (long) link << Integer.SIZE | Integer.toUnsignedLong(Float.floatToIntBits(figure));
  }

  private static int linkIn(long packed) {
    return (int) (packed >> Integer.SIZE);
  }

  private static float figureIn(long packed) {
    return Float.intBitsToFloat((int) packed);
  }
}
