package io.rdmabench.acceptance.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * The part of a kubelet from which the API server gets a container's log. It borrows that server's
 * certificate.
 */
final class LogServer implements AutoCloseable {
  private static final String PATH = "/containerLogs/";

  private final HttpsServer server;

  /** The function takes a pod as namespace/name. */
  LogServer(Path certificates, Executor threads, Function<String, Optional<String>> logOf) {
    server = onLoopback(certificates);
    server.setExecutor(threads);
    server.createContext(PATH, exchange -> answer(exchange, logOf));
    server.start();
  }

  static HttpsServer onLoopback(Path certificates) {
    try {
      var server =
          HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.setHttpsConfigurator(
          new HttpsConfigurator(
              SSLUtils.sslContext(
                  SSLUtils.keyManagers(
                      null,
                      certificates.resolve("apiserver.crt").toString(),
                      null,
                      certificates.resolve("apiserver.key").toString(),
                      "RSA",
                      "unused",
                      null,
                      null),
                  null)));
      return server;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private static void answer(HttpExchange exchange, Function<String, Optional<String>> logOf)
      throws IOException {
    try (exchange) {
      URI asked = exchange.getRequestURI();
      Optional<String> log =
          logOf.apply(asked.getPath().substring(PATH.length()).replaceFirst("/[^/]+$", ""));
      List<String> lines = log.orElse("no such container").lines().toList();
      int tail = Integer.parseInt(asked.getQuery().replaceFirst(".*tailLines=(\\d+).*", "$1"));
      exchange.sendResponseHeaders(log.isPresent() ? 200 : 500, 0);
      for (String line : lines.subList(Math.max(0, lines.size() - tail), lines.size())) {
        exchange.getResponseBody().write((line + "\n").getBytes(UTF_8));
      }
    }
  }
}
