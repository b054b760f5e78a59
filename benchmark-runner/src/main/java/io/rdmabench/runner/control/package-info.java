/**
 * The TCP control connection between two runners. Nothing but a challenge crosses it before both
 * have proved that they hold the token.
 */
@NullMarked
package io.rdmabench.runner.control;

import org.jspecify.annotations.NullMarked;
