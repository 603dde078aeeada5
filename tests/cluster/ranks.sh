#!/bin/bash
# Runs the halo example under Open MPI on loopback, with an empty cache that the ranks share.
set -euo pipefail
mpirun=$1 program=$2
WEFT_CACHE_DIR=$(mktemp -d)
trap 'rm -rf "$WEFT_CACHE_DIR"' EXIT
export WEFT_CACHE_DIR WEFT_LOG=builds OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo \
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm_rsh_agent=false OMPI_MCA_mpi_yield_when_idle=1
((EUID)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# expect COUNT TEXT
expect() {
    [[ $(grep -cE "$2" <<<"$log") == "$1" ]] || {
        printf '%s\nexpected %d lines with: %s\n' "$log" "$1" "$2"
        exit 1
    }
}

log=$("$mpirun" -n 6 --oversubscribe --bind-to hwthread:overload-allowed "$program" 2>&1) || {
    echo "$log"
    exit 1
}
expect 1 '^6 ranks against one: 0 cells differ'
expect 6 'compute units: 1$'
expect 1 'program compiled'
expect 1 'quick variant compiled'
