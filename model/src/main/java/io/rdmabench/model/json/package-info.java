/** The JSON settings of every stored document. */
@NullMarked
package io.rdmabench.model.json;

import org.jspecify.annotations.NullMarked;
