package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** How far a result may be from those with the same test, settings, link rate and distance. */
public record ToleranceSpec(
    @JsonPropertyDescription("How much lower a bandwidth may be, such as 10%.")
        @Size(max = 16) @ValidationRule(
            value = "self.endsWith('%')",
            message = "write a tolerance as a percentage, like 10%")
        @Nullable String bandwidth,
    @JsonPropertyDescription("How much higher a median latency may be, such as 100%.")
        @Size(max = 16) @ValidationRule(
            value = "self.endsWith('%')",
            message = "write a tolerance as a percentage, like 100%")
        @Nullable String latency) {}
