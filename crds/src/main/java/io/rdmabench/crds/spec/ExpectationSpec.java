package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.units.QuantityDeserializer;
import org.jspecify.annotations.Nullable;

/** A set of thresholds. Every measurement that it covers must meet all of them. */
@ValidationRule(
    value =
        "has(self.minBandwidth) || has(self.minMessageRate) || has(self.maxMeanLatency) ||"
            + " has(self.maxP50Latency) || has(self.maxP99Latency) || has(self.maxTailRatio) ||"
            + " has(self.maxErrors) || has(self.maxLoss)",
    message =
        "an expectation needs a limit: minBandwidth, minMessageRate, maxMeanLatency, maxP50Latency,"
            + " maxP99Latency, maxTailRatio, maxErrors or maxLoss")
public record ExpectationSpec(
    @JsonPropertyDescription("Covers only this size, which the test must run. Default: every size.")
        @JsonDeserialize(using = QuantityDeserializer.class)
        @Nullable IntOrString messageSize,
    @JsonPropertyDescription(
            "Covers only this count of queue pairs, which the test must run. Default: every count.")
        @Min(1) @Max(TestSpec.MAX_QUEUE_PAIRS) @Nullable Integer queuePairs,
    @JsonPropertyDescription(
            "The lowest mean payload bandwidth: 360Gb/s, 45GB/s, or 90% of the link's ceiling. In a"
                + " bidirectional test, of both directions summed; in an AllToAll, of each flow; in"
                + " an AllReduce, the bus bandwidth.")
        @ValidationRule(value = CelRules.HAS_BANDWIDTH_UNIT, message = CelRules.BANDWIDTH_UNITS)
        @Nullable IntOrString minBandwidth,
    @JsonPropertyDescription("The fewest messages a second, such as 50000 or 2.5M/s.")
        @JsonDeserialize(using = QuantityDeserializer.class)
        @Nullable IntOrString minMessageRate,
    @JsonPropertyDescription("The highest mean latency, such as 2.5us.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString maxMeanLatency,
    @JsonPropertyDescription("The highest median latency, such as 2.5us.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString maxP50Latency,
    @JsonPropertyDescription("The highest 99th percentile of latency, such as 5us.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString maxP99Latency,
    @JsonPropertyDescription(
            "In a test with beside, the highest ratio of the 99th percentile under load to the"
                + " quiet one, such as 10.")
        @Min(1) @Max(1_000_000) @Nullable Double maxTailRatio,
    @JsonPropertyDescription(
            "The most errors that one port may count during the test: damaged packets, errors on"
                + " its cable or its PCIe link, and link flaps.")
        @Min(0) @Max(1_000_000_000) @Nullable Long maxErrors,
    @JsonPropertyDescription(
            "The highest share of its packets that one port may lose during the test, such as"
                + " 0.001% or 0%.")
        @Size(max = 32) @Nullable String maxLoss) {}
