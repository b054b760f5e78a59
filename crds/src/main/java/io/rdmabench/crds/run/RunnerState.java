package io.rdmabench.crds.run;

import io.rdmabench.crds.host.Host;

/**
 * What a runner says of itself. It is small, since the operator watches every runner's.
 *
 * @param finishedRound the last round whose results are all stored; 0 before the first
 * @param outcomes measurements and problems stored so far
 * @param chunks how many ConfigMaps hold them
 */
public record RunnerState(
    Host host, ControlAddress address, int finishedRound, int outcomes, int chunks) {}
