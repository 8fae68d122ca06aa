#!/usr/bin/env bash
# TF-IDF with a rank for each task:  sbatch examples/slurm/tfidf.sbatch CORPUS... --out DIR [FLAG...]
#SBATCH --job-name=tfidf
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=0
#SBATCH --time=01:00:00
set -euo pipefail

# Open MPI would keep all threads of a rank on one core.
exec mpirun --bind-to none build/breakeven tfidf "$@" --backend mpi --threads "$SLURM_CPUS_PER_TASK"
