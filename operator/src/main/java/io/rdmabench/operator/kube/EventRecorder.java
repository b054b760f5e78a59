package io.rdmabench.operator.kube;

import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import org.jboss.logging.Logger;

/** Tells of a resource in the log and in an Event. One that cannot be recorded holds nothing up. */
public record EventRecorder(KubernetesClient client, InstantSource clock, HasMetadata resource) {
  private static final Logger LOG = Logger.getLogger(EventRecorder.class);

  /** Where Kubernetes keeps the events of objects that have no namespace. */
  private static final String NAMESPACE = "default";

  public void normal(String reason, String message) {
    record("Normal", reason, message);
  }

  public void warning(String reason, String message) {
    record("Warning", reason, message);
  }

  private void record(String type, String reason, String message) {
    String name = resource.getMetadata().getName();
    LOG.infof("%s, %s: %s", name, reason, message);
    String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    try {
      client
          .resource(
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
                  .withNewSource()
                  .withComponent("rdmabench")
                  .endSource()
                  .withCount(1)
                  .withFirstTimestamp(now)
                  .withLastTimestamp(now)
                  .build())
          .create();
    } catch (KubernetesClientException e) {
      LOG.warnf("No event could be recorded for %s: %s", name, e.getMessage());
    }
  }
}
