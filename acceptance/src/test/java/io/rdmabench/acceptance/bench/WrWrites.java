package io.rdmabench.acceptance.bench;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rdmabench.runner.ffm.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/**
 * The loop of bare_writes.c with ibv_wr_*, in Java: the most that the engine could get from them.
 * It posts until it is ended. Its arguments are the post list and the spacing of signals.
 */
public final class WrWrites {
  private static final int MESSAGE_BYTES = 64;
  private static final int DEPTH = 128;
  private static final int POLL_BATCH = 64;
  private static final int IBV_SEND_SIGNALED = 2;

  private static final MemorySegment HANDLES = handles();
  private static final MemorySegment WR_START = MemorySegment.ofAddress(handle(0));
  private static final MemorySegment WR_RDMA_WRITE = MemorySegment.ofAddress(handle(1));
  private static final MethodHandle WR_SET_SGE =
      Linker.nativeLinker()
          .downcallHandle(
              MemorySegment.ofAddress(handle(2)),
              FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT),
              Linker.Option.critical(false));
  private static final MemorySegment WR_COMPLETE = MemorySegment.ofAddress(handle(3));
  private static final MemorySegment POLL_CQ = MemorySegment.ofAddress(handle(4));
  private static final long QP_EX = handle(5);
  private static final MemorySegment WR_FLAGS =
      MemorySegment.ofAddress(handle(6)).reinterpret(Integer.BYTES);
  private static final long CQ = handle(7);
  private static final long LKEY = handle(8);
  private static final long RKEY = handle(9);
  private static final long SOURCE = handle(10);
  private static final long SINK = handle(11);
  private static final long COMPLETIONS = Arena.global().allocate(POLL_BATCH * 64L, 64).address();

  private static int inFlight;
  private static int unsignalled;

  private WrWrites() {}

  public static void main(String[] arguments) throws Throwable {
    int postList = Integer.parseInt(arguments[0]);
    int signalEvery = Integer.parseInt(arguments[1]);
    while (true) {
      postAndPoll(postList, signalEvery);
    }
  }

  private static void postAndPoll(int postList, int signalEvery) throws Throwable {
    int flying = inFlight;
    int sinceSignal = unsignalled;
    for (; flying + postList <= DEPTH; flying += postList) {
      sinceSignal = sinceSignal + postList == signalEvery ? 0 : sinceSignal + postList;
      Downcalls.critical(WR_START, QP_EX, 0, 0);
      for (int left = postList; left > 0; left--) {
        WR_FLAGS.set(JAVA_INT, 0, sinceSignal == 0 && left == 1 ? IBV_SEND_SIGNALED : 0);
        Downcalls.critical(WR_RDMA_WRITE, QP_EX, RKEY, SINK);
        WR_SET_SGE.invokeExact(QP_EX, LKEY, SOURCE, MESSAGE_BYTES);
      }
      if (Downcalls.critical(WR_COMPLETE, QP_EX, 0, 0) != 0) {
        throw new IllegalStateException("ibv_wr_complete failed");
      }
    }
    unsignalled = sinceSignal;
    inFlight = flying - signalEvery * Downcalls.critical(POLL_CQ, CQ, POLL_BATCH, COMPLETIONS);
  }

  private static long handle(int index) {
    return HANDLES.getAtIndex(JAVA_LONG, index);
  }

  private static MemorySegment handles() {
    MemorySegment function =
        SymbolLookup.libraryLookup(Path.of(System.getenv("BARE_WRITES")), Arena.global())
            .findOrThrow("wr_handles");
    return MemorySegment.ofAddress(Downcalls.withErrno(function, 0, 0, 0, 0, 0, 0))
        .reinterpret(12L * Long.BYTES);
  }
}
