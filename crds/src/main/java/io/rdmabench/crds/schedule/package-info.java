/** The spec and status of an RdmaBenchmarkSchedule. */
@NullMarked
package io.rdmabench.crds.schedule;

import org.jspecify.annotations.NullMarked;
