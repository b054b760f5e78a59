package io.rdmabench.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the kubeconfig files, as these flags choose. Fabric8's {@code Config.autoConfigure} cannot
 * do this: it has no --cluster or --user, and it silently falls back to the current context when
 * the one asked for does not exist, which would start a benchmark in the wrong cluster.
 */
record KubeconfigFiles(
    @Nullable String kubeconfig,
    @Nullable String context,
    @Nullable String cluster,
    @Nullable String user,
    @Nullable String server) {
  Config load() {
    List<io.fabric8.kubernetes.api.model.Config> files =
        paths().map(KubeconfigFiles::parse).toList();
    Optional<String> name =
        Optional.ofNullable(context)
            .or(
                () ->
                    files.stream()
                        .map(file -> requireNonNullElse(file.getCurrentContext(), ""))
                        .filter(current -> !current.isEmpty())
                        .findFirst());
    Config config = Config.empty();
    if (name.isEmpty()) {
      if (server == null
          && kubeconfig == null
          && System.getenv("KUBERNETES_SERVICE_HOST") != null) {
        return Config.autoConfigure(null);
      } else if (server == null) {
        throw new InvalidInputException(
            "No cluster is chosen: there is no kubeconfig with a current context. Give --kubeconfig"
                + " FILE or --context NAME, or set KUBECONFIG.");
      }
      return config;
    }
    Context chosen =
        find(
                "context",
                name.get(),
                files.stream().flatMap(file -> file.getContexts().stream()),
                NamedContext::getName)
            .getContext();
    chosen.setCluster(
        find(
                "cluster",
                requireNonNullElse(cluster, chosen.getCluster()),
                files.stream().flatMap(file -> file.getClusters().stream()),
                NamedCluster::getName)
            .getName());
    if (user != null) {
      chosen.setUser(
          find(
                  "user",
                  user,
                  files.stream().flatMap(file -> file.getUsers().stream()),
                  NamedAuthInfo::getName)
              .getName());
    }
    KubeConfigUtils.merge(
        config, name.get(), files.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
    if (user != null) {
      // Renewing the token from the file would bring back the context's own user.
      config.setCurrentContext(null);
    }
    return config;
  }

  private Stream<Path> paths() {
    if (kubeconfig != null) {
      return Stream.of(Path.of(kubeconfig)).filter(KubeconfigFiles::hasContent);
    }
    String listed = requireNonNullElse(System.getenv("KUBECONFIG"), "");
    String home = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    return (listed.isEmpty()
            ? Stream.of(Path.of(home, ".kube", "config"))
            : Stream.of(listed.split(":", -1)).filter(entry -> !entry.isEmpty()).map(Path::of))
        .filter(KubeconfigFiles::hasContent);
  }

  /**
   * Skips missing and empty files, as kubectl does. A pipe has length 0 but may hold a kubeconfig.
   */
  private static boolean hasContent(Path path) {
    return Files.exists(path)
        && !path.toString().equals("/dev/null")
        && (!Files.isRegularFile(path) || path.toFile().length() > 0);
  }

  private static io.fabric8.kubernetes.api.model.Config parse(Path file) {
    try {
      return KubeConfigUtils.parseConfig(file.toFile());
    } catch (RuntimeException e) {
      // The parser's own message would quote the file, with its secrets.
      throw new InvalidInputException(
          "%s cannot be read as a kubeconfig. Check it with kubectl config view.".formatted(file));
    }
  }

  private static <T> T find(
      String kind, String name, Stream<T> entries, Function<T, String> nameOf) {
    List<T> all = entries.toList();
    return all.stream()
        .filter(entry -> name.equals(nameOf.apply(entry)))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "The kubeconfig has no %s called \"%s\". It has: %s."
                        .formatted(kind, name, Words.list(all.stream().map(nameOf).toList()))));
  }
}
