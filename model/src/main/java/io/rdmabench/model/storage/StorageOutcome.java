package io.rdmabench.model.storage;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.workload.Endpoint;
import java.util.List;
import java.util.Locale;

/** What a runner stores of a storage test. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(StorageOutcome.Io.class),
  @JsonSubTypes.Type(StorageOutcome.Verbs.class),
  @JsonSubTypes.Type(StorageOutcome.Failure.class)
})
public sealed interface StorageOutcome {
  String test();

  /** The client. */
  String node();

  /** One line, for logs and progress. */
  String describe();

  /** The hosts' counters and kernel logs, if the traffic was meant to use RDMA. */
  List<HostObservations> observations();

  /** One run of fio. */
  record Io(
      String test,
      String node,
      StorageLayer layer,
      AttachedTarget target,
      FioProfile profile,
      int clientsAtOnce,
      FioResult figures,
      RdmaProof proof,
      @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
          List<HostObservations> observations)
      implements StorageOutcome {
    @Override
    public String describe() {
      return "%s (%s), %s%s: %s, %s IOPS"
          .formatted(
              test,
              profile.label(),
              node,
              switch (layer) {
                case Rdma, Verbs -> "";
                case Tcp -> " over TCP";
                case ServerDisk -> ", the server's disk";
                case Retest -> ", retest";
              },
              Figures.gbps(figures.bandwidthGbps()),
              Figures.number(figures.iops()));
    }
  }

  /** Plain RDMA from the client's port to the server, in the direction of this operation. */
  record Verbs(
      String test,
      Endpoint client,
      StorageTestSpec.Operation operation,
      double bandwidthGbps,
      @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
          List<HostObservations> observations)
      implements StorageOutcome {
    @Override
    public String node() {
      return client.node();
    }

    @Override
    public String describe() {
      return "%s (verbs %s), %s: %s"
          .formatted(
              test,
              operation.name().toLowerCase(Locale.ROOT),
              client.label(),
              Figures.gbps(bandwidthGbps));
    }
  }

  /** An error that ended a layer on one client. */
  record Failure(
      String test,
      String node,
      StorageLayer layer,
      Cause cause,
      String message,
      String remedy,
      @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
          List<HostObservations> observations)
      implements StorageOutcome {
    @Override
    public String describe() {
      return "%s, %s: %s".formatted(test, node, message);
    }
  }

  /** What went wrong. Each has a finding of the same name. */
  enum Cause {
    /** The client's kernel lacks the module or the option that puts this protocol on RDMA. */
    RdmaModuleMissing,
    /** The server refused the connection, or could not be reached. */
    StorageUnreachable,
    /** A mount, a connection or I/O did not end by its deadline. */
    StorageHung,
    /** A read or a write failed. */
    StorageIoError,
    /** The server refused the login, the export or the right to write. */
    StorageAccessDenied,
    StorageFull,
    /** In the layer Verbs, the bytes that arrived were not the bytes sent. */
    PayloadCorrupt,
    OverwriteRefused,
    /** The test's directory or connection could not be removed. */
    StorageLeftBehind,
    /** A program is missing, or something else kept the test from starting. */
    StorageSetupFailed
  }
}
