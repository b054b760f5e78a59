package io.rdmabench.analysis.pod;

import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Mounts libraries of the node into a runner pod: the verbs libraries, and the GPU driver's. */
final class HostLibraries {
  private static final String VERBS_FOLDER = "/opt/rdmabench/host/verbs";
  private static final String GPU_FOLDER = "/opt/rdmabench/host/gpu";

  /** Where GKE's device plugin puts NVIDIA's driver. */
  private static final String PLUGIN_FOLDER = "/usr/local/nvidia/lib64";

  private static final Pattern PROVIDER = Pattern.compile("lib(.+)-rdmav[0-9]+\\.so");

  final List<Volume> volumes = new ArrayList<>();
  final List<VolumeMount> mounts = new ArrayList<>();
  final List<EnvVar> variables = new ArrayList<>();

  /**
   * Works out the volumes, mounts and environment variables.
   *
   * @param verbsFiles they replace the image's files of the same names
   * @param gpu absent for a run on host memory
   */
  HostLibraries(List<String> verbsFiles, RunnerSettings.@Nullable Gpus gpu) {
    var folders = new ArrayList<String>();
    var providers = new ArrayList<String>();
    // They are mounted file by file, since their folder also holds the node's C library.
    for (String file : verbsFiles) {
      String name = file.substring(file.lastIndexOf('/') + 1);
      mount("verbs-" + volumes.size(), "File", file, VERBS_FOLDER + "/" + name);
      Matcher provider = PROVIDER.matcher(name);
      if (provider.matches()) {
        providers.add(provider.group(1));
      }
    }
    if (!verbsFiles.isEmpty()) {
      folders.add(VERBS_FOLDER);
      // The node's libibverbs looks for its list of providers where the image has none.
      variables.add(new EnvVar("RDMAV_DRIVERS", String.join(":", providers), null));
    }
    if (gpu != null && gpu.libraryFolder().isEmpty()) {
      folders.add(PLUGIN_FOLDER);
    } else if (gpu != null) {
      folders.add(GPU_FOLDER);
      mount("gpu", "Directory", gpu.libraryFolder(), GPU_FOLDER);
    }
    if (!folders.isEmpty()) {
      variables.add(new EnvVar("LD_LIBRARY_PATH", String.join(":", folders), null));
    }
  }

  private void mount(String name, String type, String hostPath, String podPath) {
    volumes.add(new VolumeBuilder().withName(name).withNewHostPath(hostPath, type).build());
    mounts.add(
        new VolumeMountBuilder().withName(name).withMountPath(podPath).withReadOnly(true).build());
  }
}
