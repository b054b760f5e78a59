package io.rdmabench.operator.benchmark;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.nodes.ClusterNodes;
import io.rdmabench.operator.nodes.DevicePodIndex;
import io.rdmabench.operator.pods.PodRunners;
import io.rdmabench.operator.queue.QueueWait;
import io.rdmabench.operator.queue.RunQueue;
import io.rdmabench.operator.status.StatusWriter;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.ConfigMapRunStore;
import io.rdmabench.operator.store.RunObjects;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Puts together the parts of one benchmark's run. */
@Singleton
public record BenchmarkRunFactory(
    OperatorConfig config,
    InstantSource clock,
    ChartNamespace namespace,
    RunQueue queue,
    DevicePodIndex devicePods,
    @ConfigProperty(name = "quarkus.application.version") String operatorVersion) {

  BenchmarkRun create(RdmaBenchmark benchmark) {
    RunObjects objects = namespace.objectsOf(benchmark);
    var nodes = new ClusterNodes(namespace.client(), devicePods);
    return new BenchmarkRun(
        clock,
        new ConfigMapRunStore(objects, operatorVersion),
        new RunLoader(config, namespace, queue),
        new QueueWait(queue, nodes, devicePods, namespace, clock),
        new PodRunners(objects, config.runner(), devicePods, clock),
        new VerdictRecorder(namespace, nodes),
        new StatusWriter(namespace.client(), clock, objects.run()));
  }
}
