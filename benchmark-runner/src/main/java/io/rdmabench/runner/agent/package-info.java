/**
 * Executes steps with peer runners: as the client that requests a measurement, and as the server
 * that accepts it.
 */
@NullMarked
package io.rdmabench.runner.agent;

import org.jspecify.annotations.NullMarked;
