/** Keeps a run's checkpoint and results in ConfigMaps. */
@NullMarked
package io.rdmabench.operator.store;

import org.jspecify.annotations.NullMarked;
