package io.rdmabench.crds.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.rdmabench.crds.spec.StorageTestSpec;

/** One profile and operation of a storage test, over all its clients. */
public record ProfileSummary(
    @JsonPropertyDescription("The profile's name.") String name,
    @JsonPropertyDescription("Read or Write.") StorageTestSpec.Operation operation,
    @JsonPropertyDescription("The clients' bandwidth, in 10^9 bits of payload a second.")
        TestSummary.Spread bandwidthGbps,
    @JsonPropertyDescription("The clients' reads or writes a second.") TestSummary.Spread iops,
    @JsonPropertyDescription("The clients' median latency, in microseconds.")
        TestSummary.Spread latencyMicros) {}
