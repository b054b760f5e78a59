/** Adds the storage tests to the table of results, and applies the rules that only storage has. */
@NullMarked
package io.rdmabench.analysis.storage;

import org.jspecify.annotations.NullMarked;
