package io.rdmabench.runner.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Mutual authentication. Each end proves that it holds the token without sending it, by an HMAC
 * over its role and both ends' fresh nonces.
 */
final class TokenHandshake {
  private static final byte[] GREETING = "rdmabench/1\n".getBytes(UTF_8);
  private static final String ALGORITHM = "HmacSHA256";
  private static final int NONCE_BYTES = 32;
  private static final int PROOF_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Socket socket;
  private final String token;
  private final long deadlineNanos;

  TokenHandshake(Socket socket, String token, Duration timeout) {
    this.socket = socket;
    this.token = token;
    deadlineNanos = System.nanoTime() + timeout.toNanos();
  }

  void asClient() throws IOException {
    byte[] ours = sendGreeting();
    byte[] theirs = readGreeting();
    socket.getOutputStream().write(proof("caller", ours, theirs));
    if (!MessageDigest.isEqual(read(PROOF_BYTES), proof("listener", ours, theirs))) {
      throw new MeasurementException(
          Cause.PeerLost,
          "The peer holds a different token.",
          "Set RDMABENCH_TOKEN to the token that rdmabench serve printed.");
    }
  }

  /**
   * Runs the server's half. A client with a wrong token gets zeros in place of a proof: nothing to
   * analyse, but enough to report the mismatch.
   */
  void asServer() throws IOException {
    byte[] ours = sendGreeting();
    byte[] theirs = readGreeting();
    boolean known = MessageDigest.isEqual(read(PROOF_BYTES), proof("caller", theirs, ours));
    socket.getOutputStream().write(known ? proof("listener", theirs, ours) : new byte[PROOF_BYTES]);
    if (!known) {
      throw new IOException("it holds a different token");
    }
  }

  private byte[] sendGreeting() throws IOException {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    socket.getOutputStream().write(ArrayUtils.addAll(GREETING, nonce));
    return nonce;
  }

  private byte[] readGreeting() throws IOException {
    if (!Arrays.equals(read(GREETING.length), GREETING)) {
      throw new MeasurementException(
          Cause.PeerLost,
          "The peer is not rdmabench, or speaks another version of its protocol.",
          "Check the address and the port, and run the same release on both ends. For a perftest"
              + " server, add --perftest.");
    }
    return read(NONCE_BYTES);
  }

  /** Reads within the deadline of the whole handshake. */
  private byte[] read(int count) throws IOException {
    return Sockets.read(socket, count, deadlineNanos);
  }

  private byte[] proof(String role, byte[] clientNonce, byte[] serverNonce) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(token.getBytes(UTF_8), ALGORITHM));
      mac.update(role.getBytes(UTF_8));
      mac.update(clientNonce);
      return mac.doFinal(serverNonce);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has " + ALGORITHM, e);
    }
  }
}
