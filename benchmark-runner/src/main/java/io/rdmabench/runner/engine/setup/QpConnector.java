package io.rdmabench.runner.engine.setup;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.AddressVector;
import io.rdmabench.runner.ffm.verbs.ConnectionManager;
import io.rdmabench.runner.ffm.verbs.ProtectionDomain;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Connects one end's queue pairs to the peer's. */
public record QpConnector(
    NativeScope scope,
    VerbsDevice device,
    ProtectionDomain domain,
    EndpointTask task,
    ControlChannel channel,
    int outstandingReads) {
  public static final int PSN_RANGE = 1 << 24;

  @JsonTypeName("Numbers")
  record QpNumbers(int firstPacket, List<Integer> queuePairs) {}

  @JsonTypeName("Listening")
  record CmListenPort(int port) {}

  AddressVector addressVector(int remoteLid) {
    return addressVector(device, task, task.peer().gid(), remoteLid);
  }

  public static AddressVector addressVector(
      VerbsDevice device, EndpointTask task, @Nullable Gid remoteGid, int remoteLid) {
    return new AddressVector(
        task.self().port(),
        gidIndex(device, task.self()),
        remoteGid,
        remoteLid,
        task.route().serviceLevel(),
        task.route().dscp());
  }

  /** By numbers that travel over the control channel. */
  List<ConnectedQp> connectDirectly(List<QueuePair.QpInitAttr> shapes, int remoteLid) {
    Settings settings = task.settings();
    var terms =
        new QueuePair.QpAttr(
            settings.transport(),
            addressVector(remoteLid),
            task.route().mtuBytes(),
            pkeyIndex(device, task),
            outstandingReads,
            settings.operation().isAtomic(),
            VerbsResources.ACK_TIMEOUT_EXPONENT);
    List<QueuePair> pairs = shapes.stream().map(domain::createQp).toList();
    // A random start keeps stray packets of an earlier connection from being taken for ours.
    var ours =
        new QpNumbers(
            VerbsResources.RANDOM.nextInt(PSN_RANGE),
            pairs.stream().map(QueuePair::qpNum).toList());
    QpNumbers theirs = channel.exchange(ours, QpNumbers.class);
    return IntStream.range(0, pairs.size())
        .mapToObj(
            i -> {
              pairs
                  .get(i)
                  .connect(
                      terms,
                      ours.firstPacket(),
                      new QueuePair.QpAddress(theirs.queuePairs().get(i), theirs.firstPacket()));
              return new ConnectedQp(pairs.get(i), i, theirs.queuePairs().get(i));
            })
        .toList();
  }

  List<ConnectedQp> connectWithRdmaCm(List<QueuePair.QpInitAttr> shapes, long ticket) {
    var terms =
        new ConnectionManager.CmOptions(
            InetAddress.ofLiteral(requireNonNull(task.self().address())),
            ticket,
            outstandingReads,
            task.route().dscp(),
            VerbsResources.ACK_TIMEOUT_EXPONENT);
    var manager = new ConnectionManager(scope, domain, terms, channel::check);
    List<QueuePair> pairs;
    if (task.client()) {
      int port = channel.receive(CmListenPort.class).port();
      pairs =
          shapes.stream()
              .map(
                  shape ->
                      manager.connect(
                          InetAddress.ofLiteral(requireNonNull(task.peer().address())),
                          port,
                          shape))
              .toList();
    } else {
      channel.send(new CmListenPort(manager.listen()));
      pairs = manager.accept(shapes);
    }
    return IntStream.range(0, pairs.size())
        .mapToObj(i -> new ConnectedQp(pairs.get(i), i, 0))
        .toList();
  }

  /** Slots move when addresses come and go, so the planned GID is looked up again by its value. */
  private static int gidIndex(VerbsDevice device, Endpoint self) {
    Gid planned = self.gid();
    if (planned == null) {
      return 0;
    }
    return device.queryGids(self.port()).stream()
        .map(VerbsDevice.GidEntry::gid)
        .filter(gid -> gid.type() == planned.type() && gid.value().equals(planned.value()))
        .min(comparingInt(gid -> Math.abs(gid.index() - planned.index())))
        .map(Gid::index)
        .orElseThrow(
            () ->
                MeasurementException.setup(
                    "The GID %s is no longer in the port's table.".formatted(planned.value()),
                    "Its address was removed during the run. Run again."));
  }

  public static int pkeyIndex(VerbsDevice device, EndpointTask task) {
    Integer wanted = task.route().partitionKey();
    return wanted == null
        ? 0
        : Port.partitionIndex(device.queryPkeys(task.self().port()), wanted)
            .orElseThrow(
                () ->
                    MeasurementException.setup(
                        "The partition 0x%04x is no longer in the port's table.".formatted(wanted),
                        "Check the subnet manager's partitions."));
  }
}
