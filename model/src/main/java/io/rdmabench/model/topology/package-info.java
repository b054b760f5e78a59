/** The switches and cables of a fabric, and the routes that flows take over them. */
@NullMarked
package io.rdmabench.model.topology;

import org.jspecify.annotations.NullMarked;
