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
