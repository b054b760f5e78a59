/** What a runner records for one workload on one pair of ports. */
@NullMarked
package io.rdmabench.model.measurement;

import org.jspecify.annotations.NullMarked;
