package io.rdmabench.crds.schema;

import static java.util.Comparator.comparingInt;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.Serialization;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Generates the CRDs during the build. The generator's own Maven plugin sorts printer columns by
 * their path, and takes no post-processor.
 */
public final class CrdWriter implements CRDPostProcessor {
  private final Map<String, JSONSchemaProps> specSchemas = new TreeMap<>();

  private CrdWriter() {}

  /**
   * Takes the folder for the CRDs, and optionally the module's classes folder. That gets the schema
   * of each spec, so that a spec can be validated with no API server.
   */
  public static void main(String[] arguments) throws IOException {
    var writer = new CrdWriter();
    new CRDGenerator()
        .customResourceClasses(RdmaBenchmark.class, RdmaBenchmarkSchedule.class)
        .withPostProcessor(writer)
        .inOutputDir(Files.createDirectories(Path.of(arguments[0])).toFile())
        .generate();
    if (arguments.length > 1) {
      Files.writeString(
          Path.of(arguments[1], RdmaBenchmark.SPEC_SCHEMAS),
          Serialization.asJson(writer.specSchemas));
    }
  }

  @Override
  public HasMetadata process(HasMetadata crd, String crdSpecVersion) {
    var definition = ((CustomResourceDefinition) crd).getSpec();
    String kind = definition.getNames().getKind();
    CustomResourceDefinitionVersion version = definition.getVersions().getFirst();
    JSONSchemaProps schema = version.getSchema().getOpenAPIV3Schema();
    if (kind.equals(RdmaBenchmark.KIND)) {
      BenchmarkSchema.complete(schema);
      sortColumns(version, RdmaBenchmark.class);
    } else {
      ScheduleSchema.complete(schema);
      sortColumns(version, RdmaBenchmarkSchedule.class);
    }
    specSchemas.put(kind, SchemaEdits.at(schema, "spec"));
    return crd;
  }

  private static void sortColumns(CustomResourceDefinitionVersion version, Class<?> resource) {
    List<String> declared =
        Stream.of(resource.getAnnotationsByType(AdditionalPrinterColumn.class))
            .map(AdditionalPrinterColumn::name)
            .toList();
    version
        .getAdditionalPrinterColumns()
        .sort(comparingInt(column -> declared.indexOf(column.getName())));
  }
}
