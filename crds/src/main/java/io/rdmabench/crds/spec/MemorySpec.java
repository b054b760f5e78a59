package io.rdmabench.crds.spec;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** Where a test's buffers live. */
@JsonInclude(NON_NULL)
public record MemorySpec(
    @JsonPropertyDescription("Host: the node's own memory. Default: Host.") @Nullable Type type,
    @JsonPropertyDescription(
            "Puts host buffers on 2 MiB huge pages, which the nodes must have reserved. Default:"
                + " false.")
        @Nullable Boolean hugePages) {

  public static final MemorySpec HOST = new MemorySpec(Type.Host, null);

  /** The kinds of memory. */
  public enum Type {
    Host
  }

  public boolean usesHugePages() {
    return Boolean.TRUE.equals(hugePages);
  }
}
