package io.rdmabench.cli.cluster;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.StringFormat;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.Paged;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The cluster's RdmaBenchmarks. */
public record BenchmarkClient(KubernetesClient client) {
  /** The annotation of a rerun, which names the first benchmark. */
  private static final String RERUN_OF = "rdmabench.io/rerun-of";

  /** Leaves room for the number of a rerun. */
  private static final int MAX_NAME_PREFIX_LENGTH = 230;

  /** Removes the prefix that {@code kubectl get -o name} prints. */
  public static String withoutKind(String name) {
    return name.replaceFirst("(?i)^rdmab(enchmarks?(\\.rdmabench\\.io)?)?/", "");
  }

  public RdmaBenchmark require(String typed) {
    String name = withoutKind(typed);
    return find(name)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "There is no benchmark called \"%s\". The cluster has: %s."
                        .formatted(name, Words.list(names()))));
  }

  public Optional<RdmaBenchmark> find(String name) {
    return Optional.ofNullable(StringFormat.NAME.matches(name) ? named(name).get() : null);
  }

  /** The names of all benchmarks, newest first. */
  public List<String> names() {
    return Paged.<GenericKubernetesResource>list(
            client.genericKubernetesResources(
                    ResourceDefinitionContext.fromResourceType(RdmaBenchmark.class))
                ::list)
        .map(GenericKubernetesResource::getMetadata)
        .sorted(comparing(ObjectMeta::getCreationTimestamp).reversed())
        .map(ObjectMeta::getName)
        .toList();
  }

  /**
   * The same benchmark as it is now; absent if it was deleted, or replaced by another of its name.
   */
  public Optional<RdmaBenchmark> refresh(RdmaBenchmark benchmark) {
    return Optional.ofNullable(named(benchmark.name()).get())
        .filter(now -> now.getMetadata().getUid().equals(benchmark.getMetadata().getUid()));
  }

  public RdmaBenchmark create(RdmaBenchmark benchmark) {
    return createIfAbsent(benchmark)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "There is already a benchmark called %1$s, and a benchmark runs once. Give another name with --name, repeat it with kubectl rdmabench rerun %1$s, or delete it first."
                        .formatted(benchmark.name())));
  }

  /** Its spec is read as raw JSON, so that a field of a newer chart is refused and not dropped. */
  public BenchmarkSpec wholeSpecOf(RdmaBenchmark benchmark) {
    return ResourceFile.spec(
        (ObjectNode)
            Json.read(client.raw(path() + "/" + benchmark.name()), JsonNode.class)
                .required("spec"));
  }

  /**
   * Creates a rerun of a benchmark, which stays for comparison. Owners, labels and annotations are
   * not copied, or a schedule or a GitOps tool would adopt the copy.
   */
  public RdmaBenchmark repeat(ObjectMeta original, BenchmarkSpec wanted, @Nullable String name) {
    String first = original.getAnnotations().getOrDefault(RERUN_OF, original.getName());
    ObjectNode spec = Json.MAPPER.valueToTree(wanted);
    spec.remove("cancel");
    var copy = new RdmaBenchmark();
    copy.setSpec(ResourceFile.spec(spec));
    copy.setMetadata(
        new ObjectMetaBuilder().withName(name).addToAnnotations(RERUN_OF, first).build());
    scheduleOf(original)
        .ifPresent(
            schedule ->
                copy.getMetadata()
                    .getAnnotations()
                    .put(RdmaBenchmarkSchedule.BASELINES_ANNOTATION, schedule));
    if (name != null) {
      return create(copy);
    }
    String stem =
        first
            .substring(0, Math.min(first.length(), MAX_NAME_PREFIX_LENGTH))
            .replaceFirst("[-.]+$", "");
    for (int number = 1; ; number++) {
      copy.getMetadata().setName(stem + "-rerun-" + number);
      Optional<RdmaBenchmark> created = createIfAbsent(copy);
      if (created.isPresent()) {
        return created.get();
      }
    }
  }

  public void cancel(RdmaBenchmark benchmark) {
    client
        .resource(benchmark)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Json.write(
                Map.of(
                    "metadata",
                    Map.of("uid", benchmark.getMetadata().getUid()),
                    "spec",
                    Map.of("cancel", true))));
  }

  private Optional<RdmaBenchmark> createIfAbsent(RdmaBenchmark benchmark) {
    try {
      // Without strict validation, an older CRD would silently drop the fields that it lacks.
      return Optional.of(
          client.resource(benchmark).fieldValidation(FieldValidateable.Validation.STRICT).create());
    } catch (KubernetesClientException e) {
      return switch (e.getCode()) {
        case HttpURLConnection.HTTP_CONFLICT -> Optional.empty();
        case HttpURLConnection.HTTP_BAD_REQUEST, 422 ->
            throw new InvalidInputException(e.getStatus().getMessage());
        default -> throw e;
      };
    }
  }

  private Resource<RdmaBenchmark> named(String name) {
    return client.resources(RdmaBenchmark.class).withName(name);
  }

  private static String path() {
    return "/apis/%s/%s"
        .formatted(RdmaBenchmark.API_VERSION, HasMetadata.getPlural(RdmaBenchmark.class));
  }

  private static Optional<String> scheduleOf(ObjectMeta run) {
    return Optional.ofNullable(run.getLabels().get(RdmaBenchmarkSchedule.NAME_LABEL))
        .or(
            () ->
                Optional.ofNullable(
                    run.getAnnotations().get(RdmaBenchmarkSchedule.BASELINES_ANNOTATION)));
  }
}
