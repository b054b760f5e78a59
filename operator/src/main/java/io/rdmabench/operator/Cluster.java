package io.rdmabench.operator;

import io.fabric8.kubernetes.client.KubernetesClient;

/** What all runs share. */
record Cluster(
    KubernetesClient client, Installation installation, Tenants tenants, RunQueue queue) {}
