package io.rdmabench.crds.schema;

import static java.util.Comparator.comparingInt;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/**
 * Generates the CRDs during the build. The generator's own Maven plugin sorts printer columns by
 * their path, and takes no post-processor.
 */
public final class CrdWriter implements CRDPostProcessor {
  private CrdWriter() {}

  /** Takes the folder to write to. */
  public static void main(String[] arguments) {
    new CRDGenerator()
        .customResourceClasses(RdmaBenchmark.class, RdmaBenchmarkSchedule.class)
        .withPostProcessor(new CrdWriter())
        .inOutputDir(new File(arguments[0]))
        .generate();
  }

  @Override
  public HasMetadata process(HasMetadata crd, String crdSpecVersion) {
    var definition = (CustomResourceDefinition) crd;
    Class<?> type =
        definition.getSpec().getNames().getKind().equals(RdmaBenchmark.KIND)
            ? RdmaBenchmark.class
            : RdmaBenchmarkSchedule.class;
    List<String> declared =
        Stream.of(type.getAnnotationsByType(AdditionalPrinterColumn.class))
            .map(AdditionalPrinterColumn::name)
            .toList();
    definition
        .getSpec()
        .getVersions()
        .forEach(
            version ->
                version
                    .getAdditionalPrinterColumns()
                    .sort(comparingInt(column -> declared.indexOf(column.getName()))));
    return crd;
  }
}
