/** What is measured, and between which ports. */
@NullMarked
package io.rdmabench.model.workload;

import org.jspecify.annotations.NullMarked;
