package io.rdmabench.operator.kube;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import org.jboss.logging.Logger;

/** Reports on a resource in the log and in an Event. If the Event fails, that is only logged. */
@Singleton
public record EventRecorder(KubernetesClient client, InstantSource clock) {
  private static final Logger LOG = Logger.getLogger(EventRecorder.class);

  /** Where Kubernetes keeps the events of objects that have no namespace. */
  private static final String NAMESPACE = "default";

  public void normal(HasMetadata resource, String reason, String message) {
    record(resource, "Normal", reason, message);
  }

  public void warning(HasMetadata resource, String reason, String message) {
    record(resource, "Warning", reason, message);
  }

  private void record(HasMetadata resource, String type, String reason, String message) {
    String name = resource.getMetadata().getName();
    LOG.infof("%s, %s: %s", name, reason, message);
    String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    Event event =
        new EventBuilder()
            .withNewMetadata()
            .withGenerateName("rdmabench-")
            .withNamespace(NAMESPACE)
            .endMetadata()
            .withNewInvolvedObject()
            .withApiVersion(resource.getApiVersion())
            .withKind(resource.getKind())
            .withName(name)
            .withUid(resource.getMetadata().getUid())
            .endInvolvedObject()
            .withType(type)
            .withReason(reason)
            .withMessage(message)
            .withNewSource("rdmabench", null)
            .withCount(1)
            .withFirstTimestamp(now)
            .withLastTimestamp(now)
            .build();
    try {
      client.resource(event).create();
    } catch (KubernetesClientException e) {
      LOG.warnf("No event could be recorded for %s: %s", name, e.getMessage());
    }
  }
}
