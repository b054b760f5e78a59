/** Executes steps with peer runners, as the requesting client and as the accepting server. */
@NullMarked
package io.rdmabench.runner.agent;

import org.jspecify.annotations.NullMarked;
