/** Executes assignments on one host. The runner collects facts and never judges. */
@NullMarked
package io.rdmabench.runner;

import org.jspecify.annotations.NullMarked;
