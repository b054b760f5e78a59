package io.rdmabench.cli.doctor;

import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import java.util.Optional;

/** Asks the API server what a client's user may do. */
record AccessReview(KubernetesClient client) {
  /** An empty namespace stands for the whole cluster. */
  static ResourceAttributesBuilder request(
      String verb, String group, String resource, String namespace) {
    return new ResourceAttributesBuilder()
        .withVerb(verb)
        .withGroup(group)
        .withResource(resource)
        .withNamespace(namespace);
  }

  boolean allows(ResourceAttributes request) {
    return client
        .authorization()
        .v1()
        .selfSubjectAccessReview()
        .create(
            new SelfSubjectAccessReviewBuilder()
                .withNewSpec()
                .withResourceAttributes(request)
                .endSpec()
                .build())
        .getStatus()
        .getAllowed();
  }

  /** A client that acts as the account, if this user may impersonate it. It needs no closing. */
  Optional<KubernetesClient> impersonate(String namespace, String account) {
    if (!allows(
        request("impersonate", "", "serviceaccounts", namespace).withName(account).build())) {
      return Optional.empty();
    }
    return Optional.of(
        client
            .newClient(
                new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                    .withImpersonateUsername(
                        "system:serviceaccount:%s:%s".formatted(namespace, account))
                    .withImpersonateGroups(new String[0])
                    .build())
            .adapt(KubernetesClient.class));
  }
}
