package io.rdmabench.runner.engine;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.host.Gid;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.run.Endpoint;
import io.rdmabench.crds.run.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.ffm.AddressVector;
import io.rdmabench.runner.ffm.ConnectionManager;
import io.rdmabench.runner.ffm.Device;
import io.rdmabench.runner.ffm.ProtectionDomain;
import io.rdmabench.runner.ffm.QueuePair;
import io.rdmabench.runner.ffm.Scope;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Connects one end's queue pairs to the peer's. */
record Connector(
    Scope scope,
    Device device,
    ProtectionDomain domain,
    Duty duty,
    Channel channel,
    int outstandingReads) {
  static final int PSN_RANGE = 1 << 24;

  record Numbers(int firstPacket, List<Integer> queuePairs) {}

  record Listening(int port) {}

  AddressVector addressVector(int remoteLid) {
    return addressVector(device, duty, duty.peer().gid(), remoteLid);
  }

  static AddressVector addressVector(
      Device device, Duty duty, @Nullable Gid remoteGid, int remoteLid) {
    return new AddressVector(
        duty.self().port(),
        gidIndex(device, duty.self()),
        remoteGid,
        remoteLid,
        duty.route().serviceLevel(),
        duty.route().dscp());
  }

  /** By numbers that travel over the control channel. */
  List<Queue> connectDirectly(List<QueuePair.Shape> shapes, int remoteLid) {
    Settings settings = duty.settings();
    var terms =
        new QueuePair.Terms(
            settings.transport(),
            addressVector(remoteLid),
            duty.route().mtuBytes(),
            pkeyIndex(device, duty),
            outstandingReads,
            settings.operation().isAtomic(),
            Wiring.ACK_TIMEOUT_EXPONENT);
    List<QueuePair> pairs = shapes.stream().map(domain::createQp).toList();
    // A random start keeps stray packets of an earlier connection from being taken for ours.
    var ours =
        new Numbers(
            Wiring.RANDOM.nextInt(PSN_RANGE), pairs.stream().map(QueuePair::qpNum).toList());
    Numbers theirs = channel.exchange(ours, Numbers.class);
    return IntStream.range(0, pairs.size())
        .mapToObj(
            i -> {
              pairs
                  .get(i)
                  .connect(
                      terms,
                      ours.firstPacket(),
                      new QueuePair.End(theirs.queuePairs().get(i), theirs.firstPacket()));
              return new Queue(pairs.get(i), i, theirs.queuePairs().get(i));
            })
        .toList();
  }

  List<Queue> connectWithRdmaCm(List<QueuePair.Shape> shapes, long ticket) {
    var terms =
        new ConnectionManager.Terms(
            InetAddress.ofLiteral(requireNonNull(duty.self().address())),
            ticket,
            outstandingReads,
            duty.route().dscp(),
            Wiring.ACK_TIMEOUT_EXPONENT);
    var manager = new ConnectionManager(scope, domain, terms, channel::check);
    List<QueuePair> pairs;
    if (duty.client()) {
      int port = channel.receive(Listening.class).port();
      pairs =
          shapes.stream()
              .map(
                  shape ->
                      manager.connect(
                          InetAddress.ofLiteral(requireNonNull(duty.peer().address())),
                          port,
                          shape))
              .toList();
    } else {
      channel.send(new Listening(manager.listen()));
      pairs = manager.accept(shapes);
    }
    return IntStream.range(0, pairs.size()).mapToObj(i -> new Queue(pairs.get(i), i, 0)).toList();
  }

  /** Slots move when addresses come and go, so the planned GID is looked up again by its value. */
  private static int gidIndex(Device device, Endpoint self) {
    Gid planned = self.gid();
    if (planned == null) {
      return 0;
    }
    return device.queryGids(self.port()).stream()
        .map(Device.GidSlot::gid)
        .filter(gid -> gid.type() == planned.type() && gid.value().equals(planned.value()))
        .min(comparingInt(gid -> Math.abs(gid.index() - planned.index())))
        .map(Gid::index)
        .orElseThrow(
            () ->
                MeasurementException.setup(
                    "The GID %s is no longer in the port's table.".formatted(planned.value()),
                    "Its address was removed during the run. Run again."));
  }

  static int pkeyIndex(Device device, Duty duty) {
    Integer wanted = duty.route().partitionKey();
    return wanted == null
        ? 0
        : Port.partitionIndex(device.queryPkeys(duty.self().port()), wanted)
            .orElseThrow(
                () ->
                    MeasurementException.setup(
                        "The partition 0x%04x is no longer in the port's table.".formatted(wanted),
                        "Check the subnet manager's partitions."));
  }
}
