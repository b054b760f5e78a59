/** Reads facts from this host: its ports, its limits and its CPUs. */
@NullMarked
package io.rdmabench.runner.host;

import org.jspecify.annotations.NullMarked;
