package io.rdmabench.acceptance;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.rdmabench.model.results.ResultSeries;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The layout that docs/development/design.md describes. */
class ArchitectureTest {
  private static final Path DESIGN_PAGE = Command.ROOT.resolve("docs/development/design.md");
  private static final int MAX_FILES_IN_PACKAGE = 20;
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.rdmabench");

  @Test
  void modulesUseOnlyWhatTheyMay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("crds")
        .definedBy("io.rdmabench.crds..")
        .layer("model")
        .definedBy("io.rdmabench.model..")
        .layer("report")
        .definedBy("io.rdmabench.report..")
        .layer("runner")
        .definedBy("io.rdmabench.runner..")
        .layer("analysis")
        .definedBy("io.rdmabench.analysis..")
        .layer("operator")
        .definedBy("io.rdmabench.operator..")
        .layer("cli")
        .definedBy("io.rdmabench.cli..")
        .whereLayer("crds")
        .mayNotAccessAnyLayer()
        .whereLayer("model")
        .mayOnlyAccessLayers("crds")
        .whereLayer("runner")
        .mayOnlyAccessLayers("crds", "model")
        .whereLayer("analysis")
        .mayOnlyAccessLayers("crds", "model")
        .whereLayer("report")
        .mayOnlyAccessLayers("crds", "model")
        .whereLayer("operator")
        .mayOnlyAccessLayers("crds", "model", "analysis")
        .whereLayer("cli")
        .mayOnlyAccessLayers("crds", "model", "analysis", "report", "runner")
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.rdmabench.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void eachPackageCanBeReadAtAGlance() {
    Map<String, Long> files =
        topLevelClasses().collect(groupingBy(JavaClass::getPackageName, counting()));

    assertThat(files)
        .isNotEmpty()
        .allSatisfy(
            (name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(MAX_FILES_IN_PACKAGE));
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(
            topLevelClasses()
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }

  @Test
  void noOutputSetsAGrade() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.rdmabench.model.results", "io.rdmabench.analysis..")
        .should()
        .accessTargetWhere(target(owner(type(ResultSeries.class))).and(target(name("grade"))))
        .check(PRODUCT);
  }

  @Test
  void theDesignPageNamesEveryPackage() throws IOException {
    String page = Files.readString(DESIGN_PAGE);

    assertThat(
            topLevelClasses()
                .map(type -> type.getPackageName().replaceFirst(".*\\.", ""))
                .distinct())
        .allSatisfy(name -> assertThat(page).containsPattern("[`.]" + name + "`"));
  }

  @Test
  void theDesignPageNamesOnlyCodeThatExists() throws IOException {
    Set<String> known = new HashSet<>();
    for (JavaClass type : PRODUCT) {
      known.add(type.getSimpleName());
      type.getEnclosingClass()
          .ifPresent(outer -> known.add(outer.getSimpleName() + "." + type.getSimpleName()));
      type.getMembers()
          .forEach(
              member ->
                  known.addAll(
                      List.of(member.getName(), type.getSimpleName() + "." + member.getName())));
    }
    Stream<String> named =
        Pattern.compile("`([A-Z]\\w+(\\.\\w+)?)`")
            .matcher(Files.readString(DESIGN_PAGE))
            .results()
            .map(match -> match.group(1));

    assertThat(named).isNotEmpty().filteredOn(name -> !known.contains(name)).isEmpty();
  }

  @Test
  void nativeCallsStayInOnePackage() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.rdmabench.runner.ffm..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.lang.foreign..")
        .check(PRODUCT);
  }

  @Test
  void theRunnerKnowsKubernetesInOnePackageAndQuarkusNotAtAll() {
    noClasses()
        .that()
        .resideInAPackage("io.rdmabench.runner..")
        .and()
        .resideOutsideOfPackage("io.rdmabench.runner.pod..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.fabric8..")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideOutsideOfPackage("io.rdmabench.operator..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.quarkus..", "jakarta..")
        .check(PRODUCT);
  }

  @Test
  void modelAnalysisAndReportUseNoNetworkNoClockAndNoKubernetesClient() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.rdmabench.model..", "io.rdmabench.analysis..", "io.rdmabench.report..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.nio.file..",
            "java.net.http..",
            "io.fabric8.kubernetes.client",
            "io.fabric8.kubernetes.client.dsl..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Socket.class, File.class, FileInputStream.class, FileWriter.class)
        .orShould()
        .accessTargetWhere(target(owner(type(System.class))).and(not(target(name("arraycopy")))))
        .orShould()
        .callMethod(Instant.class, "now")
        .check(PRODUCT);
    // The other two read and write the streams that they are given.
    noClasses()
        .that()
        .resideInAPackage("io.rdmabench.analysis..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("java.io..").and(not(type(UncheckedIOException.class))))
        .check(PRODUCT);
  }

  /** One class for each source file, package-info included. */
  private static Stream<JavaClass> topLevelClasses() {
    return PRODUCT.stream().filter(JavaClass::isTopLevelClass);
  }
}
