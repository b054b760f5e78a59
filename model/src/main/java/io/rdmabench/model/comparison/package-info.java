/** The document that rdmabench compare prints: what changed from one run to another. */
@NullMarked
package io.rdmabench.model.comparison;

import org.jspecify.annotations.NullMarked;
