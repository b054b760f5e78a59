package io.rdmabench.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.fabric8.kubernetes.client.http.WebSocketUpgradeResponse;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Joins the real Kubernetes client to an {@link InMemoryApi}, with no socket and no thread. An
 * informer has therefore seen a write by the time that the write returns.
 */
final class InMemoryHttp
    extends StandardHttpClient<InMemoryHttp, HttpClient.Factory, InMemoryHttp.Builder> {
  private final InMemoryApi api;

  private InMemoryHttp(Builder builder) {
    super(builder, new AtomicBoolean());
    api = builder.api;
  }

  static KubernetesClient clientOf(InMemoryApi api) {
    Config config = Config.empty();
    config.setMasterUrl("http://in-memory.invalid/");
    config.setRequestRetryBackoffLimit(0);
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withTaskExecutor(Runnable::run)
        .withHttpClientFactory(() -> new Builder(api))
        .build();
  }

  @Override
  public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(
      StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    try {
      InMemoryApi.Answer answer = api.answer(ApiRequest.of(request));
      return completedFuture(
          new Response(request, answer.code(), new Body(answer.body(), consumer)));
    } catch (ConnectException away) {
      return CompletableFuture.failedFuture(away);
    }
  }

  @Override
  public CompletableFuture<WebSocketResponse> buildWebSocketDirect(
      StandardWebSocketBuilder watch, WebSocket.Listener listener) {
    var socket = new Socket(new AtomicBoolean(true));
    listener.onOpen(socket);
    api.watch(
        ApiRequest.of(watch.asHttpRequest()),
        event -> {
          if (socket.open().get()) {
            listener.onMessage(socket, event);
          }
        });
    return completedFuture(
        new WebSocketResponse(new WebSocketUpgradeResponse(watch.asHttpRequest()), socket));
  }

  @Override
  protected void doClose() {}

  static final class Builder
      extends StandardHttpClientBuilder<InMemoryHttp, HttpClient.Factory, Builder> {
    private final InMemoryApi api;

    Builder(InMemoryApi api) {
      super(() -> new Builder(api));
      this.api = api;
    }

    @Override
    public InMemoryHttp build() {
      return new InMemoryHttp(this);
    }

    @Override
    protected Builder newInstance(HttpClient.Factory factory) {
      return new Builder(api);
    }
  }

  private record Response(HttpRequest request, int code, AsyncBody body)
      implements HttpResponse<AsyncBody> {
    @Override
    public Optional<HttpResponse<?>> previousResponse() {
      return Optional.empty();
    }

    @Override
    public List<String> headers(String name) {
      return List.of();
    }

    @Override
    public Map<String, List<String>> headers() {
      return Map.of();
    }
  }

  private static final class Body implements AsyncBody {
    private final String text;
    private final AsyncBody.Consumer<List<ByteBuffer>> consumer;
    private final AtomicBoolean unread = new AtomicBoolean(true);
    private final CompletableFuture<Void> done = new CompletableFuture<>();

    Body(String text, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
      this.text = text;
      this.consumer = consumer;
    }

    @Override
    public void consume() {
      if (unread.getAndSet(false)) {
        try {
          consumer.consume(List.of(ByteBuffer.wrap(text.getBytes(UTF_8))), this);
          done.complete(null);
        } catch (Exception e) {
          done.completeExceptionally(e);
        }
      }
    }

    @Override
    public CompletableFuture<Void> done() {
      return done;
    }

    @Override
    public void cancel() {
      done.cancel(false);
    }
  }

  private record Socket(AtomicBoolean open) implements WebSocket {
    @Override
    public boolean send(ByteBuffer message) {
      return false;
    }

    @Override
    public boolean sendClose(int code, String reason) {
      return open.getAndSet(false);
    }

    @Override
    public long queueSize() {
      return 0;
    }

    @Override
    public void request() {}
  }
}
