/** What a runner is told and what it records in a storage test. */
@NullMarked
package io.rdmabench.model.storage;

import org.jspecify.annotations.NullMarked;
