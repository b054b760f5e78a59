/** Generates the two CRDs, with the bounds that annotations cannot express. */
@NullMarked
package io.rdmabench.crds.schema;

import org.jspecify.annotations.NullMarked;
