package io.rdmabench.cli.cluster;

import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.time.Instant;
import java.time.InstantSource;

/** The API server's time. It stamps the objects, and the user's own clock may be minutes off. */
public record ServerClock(KubernetesClient client) implements InstantSource {
  @Override
  public Instant instant() {
    HttpClient http = client.getHttpClient();
    String url = URLUtils.join(client.getMasterUrl().toString(), "version");
    String date =
        http.sendAsync(http.newHttpRequestBuilder().uri(url).build(), String.class)
            .join()
            .header("Date");
    // A proxy may drop the header.
    return date == null ? Instant.now() : RFC_1123_DATE_TIME.parse(date, Instant::from);
  }
}
