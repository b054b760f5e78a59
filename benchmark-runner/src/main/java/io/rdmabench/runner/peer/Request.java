package io.rdmabench.runner.peer;

import io.rdmabench.runner.engine.Duty;
import org.jspecify.annotations.Nullable;

/**
 * The first message of a call: a duty to carry out, or with none, a request for the host's facts.
 */
record Request(@Nullable Duty duty) {}
