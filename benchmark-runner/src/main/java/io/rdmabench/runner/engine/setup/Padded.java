package io.rdmabench.runner.engine.setup;

/**
 * Puts a cache line before the fields of an object that a worker thread keeps writing. The objects
 * of all workers are made together, and would share lines. Java's own annotation for this is
 * internal to the JDK.
 */
@SuppressWarnings("UnusedVariable")
public abstract class Padded {
  /** Fills the gap after the object's header, where the JVM would put a subclass's field. */
  private int gap;

  private long pad0;
  private long pad1;
  private long pad2;
  private long pad3;
  private long pad4;
  private long pad5;
  private long pad6;
  private long pad7;
}
