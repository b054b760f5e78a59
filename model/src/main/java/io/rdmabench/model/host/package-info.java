/** What a runner reads about its host: cards, ports, PCI devices and counters. */
@NullMarked
package io.rdmabench.model.host;

import org.jspecify.annotations.NullMarked;
