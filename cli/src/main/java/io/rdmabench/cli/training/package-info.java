/** The training run from which the build makes the JVM's AOT cache. */
@NullMarked
package io.rdmabench.cli.training;

import org.jspecify.annotations.NullMarked;
