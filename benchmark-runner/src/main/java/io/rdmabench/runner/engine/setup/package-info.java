/**
 * Creates and connects one endpoint's verbs resources and work requests, before anything is timed.
 */
@NullMarked
package io.rdmabench.runner.engine.setup;

import org.jspecify.annotations.NullMarked;
