package io.rdmabench.runner.control;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets any thread cancel the work of others, even work that is blocked on a socket. */
public final class StopSignal {
  private final Set<Runnable> actions = ConcurrentHashMap.newKeySet();
  private volatile boolean raised;

  /** A registered action. Closing it unregisters the action. */
  public interface Registration extends AutoCloseable {
    @Override
    void close();
  }

  public void raise() {
    raised = true;
    actions.forEach(Runnable::run);
  }

  public boolean isRaised() {
    return raised;
  }

  /** Runs the action when the signal is raised, or at once if it has been. It may run twice. */
  public Registration whenRaised(Runnable action) {
    actions.add(action);
    if (raised) {
      action.run();
    }
    return () -> actions.remove(action);
  }
}
