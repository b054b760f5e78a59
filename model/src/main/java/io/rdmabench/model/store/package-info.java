/** The names and the encoding of the ConfigMaps that hold a run. */
@NullMarked
package io.rdmabench.model.store;

import org.jspecify.annotations.NullMarked;
