/** Quantities as people write them, parsed and printed. */
@NullMarked
package io.rdmabench.crds.units;

import org.jspecify.annotations.NullMarked;
