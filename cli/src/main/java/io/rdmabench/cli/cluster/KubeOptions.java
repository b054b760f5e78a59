package io.rdmabench.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.input.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's flags for choosing a cluster, which mean the same here. */
public final class KubeOptions {

  public static final String HEADING = "%nChoosing a cluster, as in kubectl:%n";

  /** The flags that a printed command repeats. A token is a secret, and is left out. */
  public static final List<String> TO_REPEAT =
      List.of(
          "--kubeconfig",
          "--context",
          "--cluster",
          "--user",
          "--server",
          "--as",
          "--as-group",
          "--certificate-authority",
          "--client-certificate",
          "--client-key",
          "--insecure-skip-tls-verify");

  private static final int RETRIES = 3;

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "Default: the files in KUBECONFIG, else ~/.kube/config.")
  private @Nullable String kubeconfig;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      description = "The kubeconfig's context to use.")
  private @Nullable String context;

  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      description = "The kubeconfig's cluster to use.")
  private @Nullable String cluster;

  @Option(names = "--user", paramLabel = "NAME", description = "The kubeconfig's user to use.")
  private @Nullable String user;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "The chart's namespace, which only doctor may need. Benchmarks have none.")
  private @Nullable String namespace;

  @Option(
      names = {"-s", "--server"},
      paramLabel = "URL",
      description = "The API server's address.")
  private @Nullable String server;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description = "A bearer token for the API server.")
  private @Nullable String token;

  @Option(names = "--as", paramLabel = "USER", description = "A user to impersonate.")
  private @Nullable String asUser;

  @Option(
      names = "--as-group",
      paramLabel = "GROUP",
      description = "A group to impersonate; it can be repeated.")
  private List<String> asGroups = new ArrayList<>();

  @Option(
      names = "--certificate-authority",
      paramLabel = "FILE",
      description = "The authority that signed the server's certificate.")
  private @Nullable String certificateAuthority;

  @Option(
      names = "--client-certificate",
      paramLabel = "FILE",
      description = "A client certificate for TLS.")
  private @Nullable String clientCertificate;

  @Option(names = "--client-key", paramLabel = "FILE", description = "That certificate's key.")
  private @Nullable String clientKey;

  @Option(
      names = "--insecure-skip-tls-verify",
      description = "Does not check the server's certificate.")
  private boolean insecure;

  @Option(
      names = "--request-timeout",
      paramLabel = "TIME",
      description = "How long one request may take; 0 is no limit. Default: 30s.")
  private String requestTimeout = "30s";

  public Optional<String> namespace() {
    return Optional.ofNullable(namespace);
  }

  public KubernetesClient connect() {

    Config config = config();
    try {
      return new KubernetesClientBuilder().withConfig(config).build();
    } catch (KubernetesClientException e) {
      throw new InvalidInputException(
          "The certificates for %s cannot be used: %s. Check the kubeconfig."
              .formatted(config.getMasterUrl(), requireNonNullElse(e.getCause(), e).getMessage()));
    }
  }

  private Config config() {
    String file = kubeconfig == null ? null : existing("--kubeconfig", kubeconfig);
    Config config = new KubeconfigFiles(file, context, cluster, user, server).load();
    if (server != null) {
      config.setMasterUrl(
          (server.contains("://") ? "" : "https://") + server.replaceFirst("/*$", "/"));
    }
    if (token != null) {
      config.setOauthToken(token);
    }
    if (asUser != null) {
      config.setImpersonateUsername(asUser);
      config.setImpersonateGroups(asGroups.toArray(String[]::new));
    } else if (!asGroups.isEmpty()) {
      throw new InvalidInputException("--as-group needs a user. Add --as USER.");
    }
    applyCertificates(config);
    config.setRequestTimeout(requestTimeoutMillis());
    config.setRequestRetryBackoffLimit(RETRIES);
    return config;
  }

  private void applyCertificates(Config config) {
    if (certificateAuthority != null) {
      config.setCaCertFile(existing("--certificate-authority", certificateAuthority));
      config.setCaCertData(null);
    }
    if (clientCertificate != null) {
      config.setClientCertFile(existing("--client-certificate", clientCertificate));
      config.setClientCertData(null);
    }
    if (clientKey != null) {
      config.setClientKeyFile(existing("--client-key", clientKey));
      config.setClientKeyData(null);
      config.setClientKeyAlgo(Config.getKeyAlgorithm(clientKey, null));
    }
    if (insecure) {
      config.setTrustCerts(true);
      config.setDisableHostnameVerification(true);
    }
  }

  private int requestTimeoutMillis() {
    try {
      return (int)
          Math.min(
              Integer.MAX_VALUE,
              Times.parse(requestTimeout.matches("[0-9]+") ? requestTimeout + "s" : requestTimeout)
                  .toMillis());
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("--request-timeout: " + e.getMessage());
    }
  }

  private static String existing(String flag, String file) {
    if (!Files.exists(Path.of(file))) {
      throw new InvalidInputException(
          "%s: there is no file %s. Check the path.".formatted(flag, file));
    }
    return file;
  }
}
