#!/usr/bin/env bash
# Submit from the checkout, in the environment that built it:  sbatch examples/slurm/reproduce.sbatch [SCALE [STUDY...]]
# A job that runs out of time leaves valid results. Submit it again, to the same kind of node, and it resumes.
#SBATCH --job-name=breakeven
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --gres=gpu:1
#SBATCH --mem=128G
#SBATCH --time=01:00:00
set -euo pipefail

scale=${1:-paper}
# The harness starts its own MPI ranks on this node, and Slurm has given it one task.
export OMPI_MCA_ras=^slurm OMPI_MCA_plm=^slurm
exec build/breakeven reproduce "${@:2}" --scale "$scale" ${SLURM_GPUS_ON_NODE:+--require cuda} --out "runs/$scale"
