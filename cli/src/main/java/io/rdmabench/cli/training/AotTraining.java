package io.rdmabench.cli.training;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.run.RunStateMachine;
import io.rdmabench.cli.Main;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.text.ReportText;
import io.rdmabench.runner.pod.RunnerMain;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.HdrHistogram.Histogram;

/**
 * The build runs this once, so that the JVM can cache the classes that a start needs. It uses no
 * device, and ends with a call to an API server that does not exist.
 */
public final class AotTraining {
  private AotTraining() {}

  public static void main(String[] arguments) throws IOException {
    var silence = new PrintWriter(Writer.nullWriter());
    Path file = Files.createTempFile("rdmabench", ".yaml");
    try {
      Files.writeString(
          file,
          "{apiVersion: %s, kind: %s}".formatted(RdmaBenchmark.API_VERSION, RdmaBenchmark.KIND));
      Main.execute(silence, silence, "validate", "-f", file.toString());
    } finally {
      Files.delete(file);
    }
    for (String format : List.of("text", "json")) {
      Main.execute(
          silence, silence, "run", "write-bw", "--loopback", "-d", "no-such-device", "-o", format);
    }

    Main.execute(silence, silence, "inspect");
    TrainingRun.run();
    loadOwnClasses();
    try (KubernetesClient client = RunnerMain.connect(Config.autoConfigure(null))) {
      var serialization = client.getKubernetesSerialization();
      for (Object resource : List.of(new ConfigMap(), new RdmaBenchmark())) {
        var _ = serialization.clone(resource);
      }
      client.configMaps().inNamespace("training").list();
    }
  }

  /** Loads the classes that only a run on a real device would load. */
  private static void loadOwnClasses() throws IOException {
    for (Class<?> inJar :
        List.of(
            Main.class,
            Report.class,
            ReportText.class,
            RunnerMain.class,
            RunStateMachine.class,
            RdmaBenchmark.class,
            Histogram.class)) {
      try (var jar =
          new JarFile(
              Path.of(
                      URI.create(
                          inJar.getProtectionDomain().getCodeSource().getLocation().toString()))
                  .toFile())) {
        jar.stream()
            .map(JarEntry::getName)
            .filter(name -> name.endsWith(".class"))
            .forEach(name -> load(name.replace(".class", "").replace('/', '.')));
      }
    }
  }

  private static void load(String name) {
    try {
      Class<?> type = Class.forName(name, false, AotTraining.class.getClassLoader());
      if (type.isRecord() && name.startsWith("io.rdmabench.model.")) {
        var _ = List.of(Json.MAPPER.readerFor(type), Json.MAPPER.writerFor(type));
      }
    } catch (ClassNotFoundException | NoClassDefFoundError buildTimeOnly) {
      // The classes that write the CRDs need the CRD generator, which is not shipped.
    }
  }
}
