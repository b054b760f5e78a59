package io.rdmabench.acceptance.cluster;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.rdmabench.acceptance.Command;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.UUID;

/** A real etcd and API server on loopback. The scheduler and the controllers start on request. */
public final class ControlPlane implements AutoCloseable {
  public static final Duration TIMEOUT = Duration.ofMinutes(4);

  static final Path BIN =
      Path.of(
          requireNonNull(
              System.getenv("KUBERNETES_BIN"),
              "KUBERNETES_BIN is not set. Run the tests with scripts/mvn."));
  private static final String AUDIT_POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      rules:
        - {level: Metadata, userGroups: ["system:serviceaccounts"]}
      """;

  private final Path folder;
  private final int port = freePort();
  private final Deque<Command.Running> programs = new ArrayDeque<>();
  private final Path adminKubeconfig;
  private final Command apiServerCommand;
  private Command.Running apiServer;

  /** A request of a service account, from the audit log. */
  public record Request(String account, String verb, String uri, int code) {}

  /** Keeps all its files in this folder. */
  public ControlPlane(Path folder) {
    this.folder = folder;
    String token = UUID.randomUUID().toString();
    adminKubeconfig = kubeconfig("admin", token);
    try {
      apiServerCommand = apiServerCommand(startEtcd(), token);
      startApiServer();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  void startApiServer() {
    start(apiServerCommand);
    apiServer = programs.getFirst();
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(500))
        .failFast(
            () ->
                programs.forEach(
                    program -> assertThat(program.process().isAlive()).as(program::err).isTrue()))
        .untilAsserted(
            () ->
                assertThat(kubectl("get", "--raw", "/readyz").run().out())
                    .as(programs.getFirst()::err)
                    .isEqualTo("ok"));
  }

  /** Kills it. etcd stays. */
  void stopApiServer() {
    programs.remove(apiServer);
    apiServer.close();
  }

  /** Call it once the CRDs are installed: the garbage collector is slow to notice later ones. */
  public void startControllers() {
    Object[] client = {
      "--kubeconfig=" + adminKubeconfig,
      "--leader-elect=false",
      "--secure-port=0",
      "--kube-api-qps=500",
      "--kube-api-burst=500"
    };
    start(Command.of(BIN.resolve("kube-scheduler")).with(client));
    start(
        Command.of(BIN.resolve("kube-controller-manager"))
            .with(client)
            .with("--controllers=garbage-collector-controller,resourceclaim-controller"));
  }

  public Command kubectl(Object... arguments) {
    return asAdmin(Command.of(BIN.resolve("kubectl")).with(arguments));
  }

  /** Points a program at this cluster, with all rights. */
  public Command asAdmin(Command command) {
    return command.env("KUBECONFIG", adminKubeconfig).env("KUBECACHEDIR", folder.resolve("cache"));
  }

  Path folder() {
    return folder;
  }

  public Path adminKubeconfig() {
    return adminKubeconfig;
  }

  /** A kubeconfig with the rights of a service account, and no others. */
  public Path kubeconfigOf(String namespace, String account) {
    return kubeconfig(
        account, kubectl("create", "token", account, "--namespace", namespace).run().ok().strip());
  }

  public static KubernetesClient client(Path kubeconfig) {
    return new KubernetesClientBuilder()
        .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
        .build();
  }

  public List<Request> requests() {
    String log = auditLog();
    // The last line may be half written.
    return log.substring(0, log.lastIndexOf('\n') + 1)
        .lines()
        .map(line -> Json.read(line, JsonNode.class))
        .map(
            event ->
                new Request(
                    event.at("/user/username").asText().replaceAll(".*:", ""),
                    event.at("/verb").asText(),
                    event.at("/requestURI").asText(),
                    event.at("/responseStatus/code").asInt()))
        .toList();
  }

  String auditLog() {
    try {
      return Files.readString(folder.resolve("audit.log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    programs.forEach(Command.Running::close);
  }

  static int freePort() {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String startEtcd() {
    String url = "http://127.0.0.1:" + freePort();
    start(
        Command.of(
            BIN.resolve("etcd"),
            "--data-dir=" + folder.resolve("etcd"),
            "--unsafe-no-fsync",
            "--listen-client-urls=" + url,
            "--advertise-client-urls=" + url,
            "--listen-peer-urls=http://127.0.0.1:0"));
    return url;
  }

  private Command apiServerCommand(String etcdUrl, String adminToken) {
    Path key = write("service-accounts.key", newPrivateKey());
    return Command.of(
        BIN.resolve("kube-apiserver"),
        "--etcd-servers=" + etcdUrl,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--secure-port=" + port,
        "--cert-dir=" + folder,
        "--service-cluster-ip-range=10.96.0.0/24",
        "--token-auth-file=" + write("tokens.csv", adminToken + ",admin,admin,system:masters\n"),
        "--authorization-mode=RBAC",
        "--allow-privileged",
        // As on OpenShift.
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
        // No node controller runs that would lift the taint of a new node.
        "--disable-admission-plugins=TaintNodesByCondition",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-account-key-file=" + key,
        "--service-account-signing-key-file=" + key,
        "--audit-policy-file=" + write("audit.yaml", AUDIT_POLICY),
        "--audit-log-path=" + folder.resolve("audit.log"));
  }

  private void start(Command command) {
    programs.push(command.start());
  }

  private Path kubeconfig(String user, String token) {
    return write(
        user + ".kubeconfig",
        """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts: [{name: test, context: {cluster: test, user: test}}]
        clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
        users: [{name: test, user: {token: "%s"}}]
        """
            .formatted(port, folder.resolve("apiserver.crt"), token));
  }

  private Path write(String name, String text) {
    try {
      return Files.writeString(folder.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String newPrivateKey() {
    try {
      byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
      return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
          .formatted(Base64.getMimeEncoder().encodeToString(key));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
