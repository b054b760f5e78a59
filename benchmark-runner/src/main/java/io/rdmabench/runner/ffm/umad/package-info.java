/** Asks the nodes of an InfiniBand subnet through libibumad. It can send nothing but a Get. */
@NullMarked
package io.rdmabench.runner.ffm.umad;

import org.jspecify.annotations.NullMarked;
