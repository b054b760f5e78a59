package io.rdmabench.cli.training;

import io.rdmabench.analysis.run.RunStateMachine;
import io.rdmabench.cli.Main;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.json.Json;
import io.rdmabench.runner.engine.MeasurementSession;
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
 * Run once by the build, so that the JVM can cache the classes that a start needs. It uses no
 * device, and ends as a runner of the build's own API server.
 */
public final class AotTraining {
  private AotTraining() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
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
    RunnerMain.main(arguments);
  }

  /** Those that only a device would bring in. */
  private static void loadOwnClasses() throws IOException {
    for (Class<?> member :
        List.of(
            Main.class,
            MeasurementSession.class,
            RunStateMachine.class,
            RdmaBenchmark.class,
            Histogram.class)) {
      try (var jar =
          new JarFile(
              Path.of(
                      URI.create(
                          member.getProtectionDomain().getCodeSource().getLocation().toString()))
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
      if (type.isRecord() && name.startsWith("io.rdmabench.crds.")) {
        var _ = List.of(Json.MAPPER.readerFor(type), Json.MAPPER.writerFor(type));
      }
    } catch (ClassNotFoundException | NoClassDefFoundError buildTimeOnly) {
      // The schema's customizer needs the CRD generator, which is not shipped.
    }
  }
}
