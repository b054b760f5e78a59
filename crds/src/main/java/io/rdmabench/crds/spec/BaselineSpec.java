package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The earlier benchmark that a run is compared with. */
@ValidationRule(
    value = "has(self.name) != (has(self.lastPassed) && self.lastPassed)",
    message = "give either name or lastPassed: true")
public record BaselineSpec(
    @JsonPropertyDescription(
            "The name of a finished benchmark. While a schedule or an unfinished benchmark names"
                + " it, neither a history limit nor ttlAfterFinished deletes it.")
        @Size(min = 1, max = 253) @Nullable String name,
    @JsonPropertyDescription(
            "In a schedule's template: compares each node with its own first and last pass in the"
                + " timed runs that measured the same things. Default: false.")
        @Nullable Boolean lastPassed) {

  /** Whether exactly one of name and lastPassed is set. */
  public boolean hasOneSource() {
    return (name != null) != Boolean.TRUE.equals(lastPassed);
  }
}
