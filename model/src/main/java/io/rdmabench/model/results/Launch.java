package io.rdmabench.model.results;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the command line reached the hosts of a run, so that a rerun can reach them again.
 *
 * @param hosts as the lines of a host file, each with its user and its labels
 * @param slurm present if srun reached them: the options of salloc that placed the job
 * @param baseline the path of the saved report that the run was compared with
 */
public record Launch(
    List<String> hosts,
    @Nullable Map<String, String> slurm,
    @Nullable String controlInterface,
    @Nullable String baseline) {}
