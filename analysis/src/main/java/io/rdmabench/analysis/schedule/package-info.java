/** When an RdmaBenchmarkSchedule starts a run, and what it remembers of each node. */
@NullMarked
package io.rdmabench.analysis.schedule;

import org.jspecify.annotations.NullMarked;
