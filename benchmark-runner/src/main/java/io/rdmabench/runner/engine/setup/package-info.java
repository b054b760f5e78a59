/** Creates and connects an endpoint's verbs resources and work requests, before any timing. */
@NullMarked
package io.rdmabench.runner.engine.setup;

import org.jspecify.annotations.NullMarked;
