#!/usr/bin/env bash
# A run as an array of shards, on nodes of one kind:  sbatch examples/slurm/shards.sbatch [SCALE [STUDY...]]
# Once all have ended:                                 build/breakeven merge runs/paper-shard-* --out runs/paper
#SBATCH --job-name=breakeven
#SBATCH --array=0-3
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --gres=gpu:1
#SBATCH --mem=128G
#SBATCH --exclusive
#SBATCH --time=00:30:00
set -euo pipefail

scale=${1:-paper}
# The harness starts its own MPI ranks on this node, and Slurm has given it one task.
export OMPI_MCA_ras=^slurm OMPI_MCA_plm=^slurm
exec build/breakeven reproduce "${@:2}" --scale "$scale" ${SLURM_GPUS_ON_NODE:+--require cuda} \
  --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --out "runs/$scale-shard-$SLURM_ARRAY_TASK_ID"
