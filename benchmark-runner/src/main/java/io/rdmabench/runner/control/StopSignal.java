package io.rdmabench.runner.control;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets any thread cancel the work of others, even work that is blocked on a socket. */
public final class StopSignal {
  private final Set<Runnable> actions = ConcurrentHashMap.newKeySet();
  private volatile boolean raised;
  private volatile boolean aborts;

  /** A registered action. Closing it unregisters the action. */
  public interface Registration extends AutoCloseable {
    @Override
    void close();
  }

  public void raise() {
    aborts = true;
    raiseKeepingResults();
  }

  /**
   * Like {@link #raise}, but a measurement that is well under way may still hand in its figures.
   */
  public void raiseKeepingResults() {
    raised = true;
    actions.forEach(Runnable::run);
  }

  boolean keepsResults() {
    return !aborts;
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
