package io.rdmabench.runner.ffm.umad;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/** Sends the queries of one management class from one port. Only one thread may use it. */
public interface MadAgent extends AutoCloseable {
  /** How a query ended. */
  enum Status {
    Answered,
    Refused,
    /** It timed out, or the node was busy. */
    Unanswered
  }

  /** The end of a query. Its data is the attribute, if it was answered. */
  record Reply(int transaction, Status status, ByteBuffer data) {}

  /** Each query gets one reply, at the latest after its timeout. */
  void send(Get query, int transaction, Duration timeout);

  Optional<Reply> receive(Duration longestWait);

  @Override
  void close();
}
