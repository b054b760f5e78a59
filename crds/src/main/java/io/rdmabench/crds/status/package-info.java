/** What the operator and the runners write into an RdmaBenchmark. */
@NullMarked
package io.rdmabench.crds.status;

import org.jspecify.annotations.NullMarked;
