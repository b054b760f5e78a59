package io.rdmabench.analysis.diagnose;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.timeline.ByRound;

/**
 * Detects foreign traffic on a port that carries several of our flows at once. No one flow can show
 * it, since each reads the counters of all.
 */
final class SharedPortTraffic {
  private final Port port;
  private final ByRound countedGbps = new ByRound();
  private final ByRound asClientGbps = new ByRound();
  private final ByRound asServerGbps = new ByRound();
  private final ByRound overheadGbps = new ByRound();

  SharedPortTraffic(Port port) {
    this.port = port;
  }

  void add(Measurement flow, boolean isClient, Counters rises) {
    double gbpsPerByte = 8e-9 / flow.seconds();
    double payloadBytes = (double) flow.messages() * flow.bytesOfMessage();
    countedGbps.merge(
        flow.round(), gbpsPerByte * ForeignTraffic.countedBytes(flow, port, rises), Math::max);
    (isClient ? asClientGbps : asServerGbps)
        .merge(flow.round(), gbpsPerByte * payloadBytes, Double::sum);
    overheadGbps.merge(
        flow.round(), gbpsPerByte * (ForeignTraffic.maxOwnBytes(flow) - payloadBytes), Double::sum);
  }

  boolean wasForeignIn(int round) {
    double oursGbps =
        Math.max(asClientGbps.at(round).orElse(0), asServerGbps.at(round).orElse(0))
            + overheadGbps.at(round).orElse(0);
    return port.hasHardwareRate()
        && countedGbps.at(round).orElse(0) - oursGbps
            > ForeignTraffic.MIN_SHARE_OF_LINK * port.rateOrZeroGbps();
  }
}
