#!/bin/sh
# Measures the fabric between the job's nodes, and drains each node in which a fault was proved:
#     sbatch -N 64 fabric.sbatch [ARGUMENTS OF rdmabench run]
# To drain a node, the job's user must be an operator of Slurm. Anyone else gets the list in the job's output.
#SBATCH --job-name=rdmabench
#SBATCH --exclusive
#SBATCH --no-kill

report=rdmabench-$SLURM_JOB_ID.json
rdmabench run --slurm --output-file "$report" "$@"
status=$?

# Only a run that Failed has evidence against a node. After an Error, no node is drained.
if [ "$status" -eq 1 ]; then
  rdmabench report -f "$report" -o drain | while read -r node reason; do
    echo "$node: $reason"
    scontrol update NodeName="$node" State=DRAIN Reason="$reason"
  done
fi
exit "$status"
