/**
 * The TCP connection on which two runners meet. Nothing but a challenge crosses it before both have
 * proved that they hold the token.
 */
@NullMarked
package io.rdmabench.runner.control;

import org.jspecify.annotations.NullMarked;
