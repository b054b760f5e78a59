package io.rdmabench.operator.kube;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.store.Benchmarks;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.stream.Stream;

/** All RdmaBenchmarks. */
@Singleton
public final class BenchmarkCache extends ResourceCache<RdmaBenchmark> {
  public Stream<RdmaBenchmark> of(RdmaBenchmarkSchedule schedule) {
    Optional<String> uid = Optional.of(schedule.getMetadata().getUid());
    return all()
        .filter(
            benchmark -> Benchmarks.scheduleOf(benchmark).map(OwnerReference::getUid).equals(uid));
  }
}
