package io.rdmabench.crds.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a run that is under way stands. */
public record Progress(
    @JsonPropertyDescription("The tests that are being measured.") @Nullable List<String> tests,
    @JsonPropertyDescription(
            "How many rounds of the traffic patterns have yet to end. Experiments on what is slow"
                + " come after them.")
        long roundsLeft,
    @JsonPropertyDescription(
            "About how long the planned measurements will still take. It is absent during"
                + " experiments, whose number depends on what they show.")
        @Nullable Long secondsLeft,
    @JsonPropertyDescription(
            "The first 32 parts that look slow or have failed so far. Experiments may yet clear"
                + " them, so act only on the verdict.")
        @Nullable List<String> suspects) {}
