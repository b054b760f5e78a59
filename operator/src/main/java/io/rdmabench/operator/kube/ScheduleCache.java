package io.rdmabench.operator.kube;

import io.rdmabench.crds.RdmaBenchmarkSchedule;
import jakarta.inject.Singleton;

/** All RdmaBenchmarkSchedules. */
@Singleton
public final class ScheduleCache extends ResourceCache<RdmaBenchmarkSchedule> {}
