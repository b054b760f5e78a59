package io.rdmabench.acceptance;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/**
 * The server's half of perftest's handshake on InfiniBand, with flags that a test may change. The
 * lab has the real one.
 */
final class FakePerftest implements LoopbackServer.Handler {
  String version = "6.24";
  int mtuCode = 5;
  int queuePairs = 1;
  int sizeBytes = 65536;
  int outstandingReads = 16;
  boolean regionPerQueuePair;
  boolean hasGid;
  boolean diesOnceConnected;

  /** Of version 6.28, which runs as ib_write_bw with this -D, or with none if it is 0. */
  int durationSeconds;

  boolean reportsGigabits;

  /**
   * What it would print: size, messages, peak MiB/s, mean MiB/s and millions of messages a second.
   */
  final CompletableFuture<ByteBuffer> result = new CompletableFuture<>();

  final List<String> destsReceived = new CopyOnWriteArrayList<>();

  @Override
  public void serve(Socket client) throws IOException {
    answer(client, Arrays.copyOf(version.getBytes(US_ASCII), 16));
    answer(client, ByteBuffer.allocate(4).putInt(4096).array());
    answer(client, ByteBuffer.allocate(4).putInt(64).array());
    answer(client, (mtuCode + "\0").getBytes(US_ASCII));
    if (version.equals("6.28") && !negotiate(client)) {
      return;
    }
    for (int i = 0; i <= 2 * queuePairs; i++) {
      exchangeDest(client, i % queuePairs);
    }
    if (diesOnceConnected) {
      return;
    }
    exchangeDest(client, 0);
    var figures = ByteBuffer.allocate(5 * Long.BYTES);
    while (figures.hasRemaining()) {
      figures.put(answer(client, new byte[Long.BYTES]));
    }
    exchangeDest(client, 0);
    result.complete(figures.flip());
  }

  /**
   * Exchanges the flags, and the card's attributes. Returns whether the client's flags are ours.
   */
  private boolean negotiate(Socket client) throws IOException {
    boolean timed = durationSeconds > 0;
    var ours = ByteBuffer.allocate(320);
    IntStream.of(0, 0, 2, 1, 0, timed ? 1 : 0, reportsGigabits ? 0 : 1, 0).forEach(ours::putInt);
    ours.putLong(sizeBytes).putLong(timed ? 0 : 5000);
    IntStream.of(0, queuePairs, timed ? durationSeconds : 5, 0, 0, 0, 0).forEach(ours::putInt);
    int flagBytes = ours.position();
    ours.putInt(0).put("28.39.1002".getBytes(US_ASCII));
    byte[] theirs = answer(client, ours.array());
    return Arrays.equals(ours.array(), 0, flagBytes, theirs, 0, flagBytes);
  }

  private void exchangeDest(Socket client, int queuePair) throws IOException {
    destsReceived.add(new String(read(client, 59), US_ASCII));
    client
        .getOutputStream()
        .write(
            "0002:%04x:%06x:123456:%08x:%016x:%s\0"
                .formatted(
                    outstandingReads,
                    100 + queuePair,
                    regionPerQueuePair ? 7 + queuePair : 7,
                    (long) (queuePairs + queuePair) * sizeBytes,
                    hasGid ? "fe:80:" + "00:".repeat(13) + "02:00000000:" : "00000000")
                .getBytes(US_ASCII));
  }

  private static byte[] answer(Socket client, byte[] ours) throws IOException {
    byte[] theirs = read(client, ours.length);
    client.getOutputStream().write(ours);
    return theirs;
  }

  private static byte[] read(Socket client, int count) throws IOException {
    byte[] bytes = new byte[count];
    new DataInputStream(client.getInputStream()).readFully(bytes);
    return bytes;
  }
}
