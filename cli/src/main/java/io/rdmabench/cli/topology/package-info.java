/** The command that shows a fabric's switches and cables, and its cabling plans. */
@NullMarked
package io.rdmabench.cli.topology;

import org.jspecify.annotations.NullMarked;
