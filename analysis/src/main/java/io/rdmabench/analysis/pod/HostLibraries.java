package io.rdmabench.analysis.pod;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a runner pod takes from its node: the GPU driver's library, and the node's own verbs
 * libraries.
 *
 * @param verbsFiles take the place of the image's files of the same names
 * @param gpu absent for a run on host memory
 */
record HostLibraries(List<String> verbsFiles, RunnerSettings.@Nullable Gpus gpu) {
  private static final String VERBS_FOLDER = "/opt/rdmabench/host/verbs";
  private static final String GPU_FOLDER = "/opt/rdmabench/host/gpu";

  /** Where GKE's device plugin puts NVIDIA's driver. */
  private static final String PLUGIN_FOLDER = "/usr/local/nvidia/lib64";

  private static final Pattern PROVIDER = Pattern.compile("lib(.+)-rdmav[0-9]+\\.so");

  private record Mount(String name, String type, String hostPath, String podPath) {}

  List<Volume> volumes() {
    return mounts()
        .map(
            mount ->
                new VolumeBuilder()
                    .withName(mount.name())
                    .withNewHostPath(mount.hostPath(), mount.type())
                    .build())
        .toList();
  }

  List<VolumeMount> volumeMounts() {
    return mounts()
        .map(
            mount ->
                new VolumeMountBuilder()
                    .withName(mount.name())
                    .withMountPath(mount.podPath())
                    .withReadOnly(true)
                    .build())
        .toList();
  }

  List<EnvVar> variables() {
    var variables = new ArrayList<EnvVar>();
    var folders = new ArrayList<String>();
    if (!verbsFiles.isEmpty()) {
      folders.add(VERBS_FOLDER);
      // The node's libibverbs looks for its list of providers where the image has none.
      variables.add(
          new EnvVar(
              "RDMAV_DRIVERS",
              verbsFiles.stream()
                  .map(file -> PROVIDER.matcher(nameOf(file)))
                  .filter(Matcher::matches)
                  .map(provider -> provider.group(1))
                  .collect(joining(":")),
              null));
    }
    if (gpu != null) {
      folders.add(gpu.libraryFolder().isEmpty() ? PLUGIN_FOLDER : GPU_FOLDER);
    }
    if (!folders.isEmpty()) {
      variables.add(new EnvVar("LD_LIBRARY_PATH", String.join(":", folders), null));
    }
    return variables;
  }

  @Nullable String runtimeClassName() {
    return gpu == null || gpu.runtimeClassName().isEmpty() ? null : gpu.runtimeClassName();
  }

  /** Verbs comes file by file, since its folder also holds the node's C library. */
  private Stream<Mount> mounts() {
    return Stream.concat(
        IntStream.range(0, verbsFiles.size())
            .mapToObj(
                i ->
                    new Mount(
                        "verbs-" + i,
                        "File",
                        verbsFiles.get(i),
                        VERBS_FOLDER + "/" + nameOf(verbsFiles.get(i)))),
        Optional.ofNullable(gpu).stream()
            .map(RunnerSettings.Gpus::libraryFolder)
            .filter(folder -> !folder.isEmpty())
            .map(folder -> new Mount("gpu", "Directory", folder, GPU_FOLDER)));
  }

  private static String nameOf(String file) {
    return file.substring(file.lastIndexOf('/') + 1);
  }
}
