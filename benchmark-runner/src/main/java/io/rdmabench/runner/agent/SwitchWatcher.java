package io.rdmabench.runner.agent;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.runner.host.ethernet.LldpListener;
import io.rdmabench.runner.subnet.SubnetSurveyor;
import java.time.Duration;
import java.util.List;

/** Learns of the switches for one host's runner: it asks on InfiniBand, and listens on Ethernet. */
public final class SwitchWatcher implements AutoCloseable {
  private final SubnetSurveyor surveyor;
  private final LldpListener lldp;
  private final Host first;

  public SwitchWatcher(Host host) {
    first = host;
    surveyor = new SubnetSurveyor(host.node(), SubnetSurveyor.DEFAULT_QUERIES_PER_SECOND);
    lldp = LldpListener.start(host);
  }

  /** With the switches that it has heard by now. */
  public Host host() {
    return lldp.addTo(first);
  }

  /** Waits until each Ethernet port has heard its switch, and no longer than this. */
  public Host hostAfter(Duration limit) {
    var _ = lldp.await(limit);
    return host();
  }

  public List<SubnetSurvey> run(SurveyStep step, int round) {
    return surveyor.run(step, round);
  }

  public void applyCancellation(Assignment newer) {
    if (newer.stop() || newer.dropped().contains(first.node())) {
      surveyor.cancel();
    }
  }

  @Override
  public void close() {
    lldp.close();
  }
}
