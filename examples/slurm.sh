#!/bin/bash
#SBATCH --job-name=trickwise --nodes=4 --ntasks-per-node=1 --cpus-per-task=32
#SBATCH --mem=32G --time=4:00:00
# Untried: this has not been run under SLURM. With Trickwise's environment active, start it with
# `sbatch slurm.sh spec.toml results/league`. If time runs out, the same command carries on.
set -eu
export TMPDIR=/tmp RAY_AUTH_MODE=token RAY_AUTH_TOKEN="$(openssl rand -hex 32)"
# Jobs that share a node need ports and a temporary folder of their own.
port=$((20000 + SLURM_JOB_ID % 60 * 200))
head="$(hostname):$port"
export RAY_TMPDIR="/tmp/ray-$SLURM_JOB_ID"
node=(--block --disable-usage-stats --num-cpus "$SLURM_CPUS_PER_TASK")
node+=(--memory "${SLURM_MEM_PER_NODE}000000" --object-store-memory 2000000000)
node+=(--node-manager-port $((port + 1)) --object-manager-port $((port + 2)))
node+=(--runtime-env-agent-port $((port + 3)) --dashboard-agent-grpc-port $((port + 4)))
node+=(--dashboard-agent-listen-port $((port + 5)) --metrics-export-port $((port + 6)))
node+=(--min-worker-port $((port + 10)) --max-worker-port $((port + 199)))

# This script runs on the first node, which is the head. SLURM ends Ray with the job.
ray start --head --port "$port" --ray-client-server-port $((port + 7)) --include-dashboard=false \
    "${node[@]}" &
# The head's own node must be up, as well as its server. The others may join later.
until ray status --address "$head" 2>/dev/null | grep -q ' CPU'; do kill -0 $!; sleep 2; done
if ((SLURM_JOB_NUM_NODES > 1)); then
    others=$((SLURM_JOB_NUM_NODES - 1))
    srun --nodes "$others" --ntasks "$others" --cpus-per-task "$SLURM_CPUS_PER_TASK" \
        --exclude "$SLURMD_NODENAME" ray start --address "$head" "${node[@]}" &
fi
trickwise run "$1" --out "$2" --address "$head"
