package io.rdmabench.runner.peer;

import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Port;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.engine.Duty;
import io.rdmabench.runner.engine.Side;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers callers. It plays whichever end it is asked to, so only the caller needs a plan. */
public final class Responder implements Consumer<Channel> {
  private final Supplier<Host> host;
  private final boolean exclusive;
  private final Consumer<String> log;
  private final Set<String> busyPorts = ConcurrentHashMap.newKeySet();
  private final StartingGates gates = new StartingGates();

  /**
   * Where no planner keeps callers apart, be exclusive: a second caller on a port would spoil the
   * first one's figures.
   */
  public Responder(Supplier<Host> host, boolean exclusive, Consumer<String> log) {
    this.host = host;
    this.exclusive = exclusive;
    this.log = log;
  }

  @Override
  public void accept(Channel channel) {
    try {
      Duty duty = channel.receive(Request.class).duty();
      if (duty == null) {
        channel.send(host.get());
      } else {
        measure(duty, channel);
      }
    } catch (MeasurementException e) {
      log.accept("With %s: %s".formatted(channel.peer(), e.getMessage()));
    }
  }

  private void measure(Duty duty, Channel channel) {
    String port = Port.label(duty.self().device(), duty.self().port());
    if (exclusive && !busyPorts.add(port)) {
      throw channel.settle(
          MeasurementException.setup(
              duty.self().label() + " is busy with another measurement.",
              "Wait for that run to end."));
    }
    try {
      log.accept(Outcomes.describe(Side.measure(duty, channel, () -> gates.await(duty, channel))));
    } finally {
      busyPorts.remove(port);
    }
  }
}
