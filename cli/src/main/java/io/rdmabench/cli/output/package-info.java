/** Where a command's output goes and in which format, and the text of what is not a report. */
@NullMarked
package io.rdmabench.cli.output;

import org.jspecify.annotations.NullMarked;
