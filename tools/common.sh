# shellcheck shell=bash
# What run-demo, run-tests and .ci/run share. Sourcing this file moves to the root of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

die() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

# missing_packages SECTION...: prints those packages of tools/packages.txt that are not installed.
missing_packages() {
    local installed
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
    awk -v wanted=" $* " '
        /^\[/ { listing = index(wanted, " " substr($1, 2, length($1) - 2) " "); next }
        listing && /^[a-z0-9]/ { print $1 }' tools/packages.txt | grep -vxF "$installed" || true
}

# install_packages SECTION...
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get: its equivalents of tools/packages.txt must be installed already."
        return
    fi
    local missing as_root=()
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    echo "Installing these packages with apt-get: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "sudo is missing; install the packages above as root, then run this again"
        as_root=(sudo)
    fi
    # One broken source fails the update although the others were read.
    "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated; going on with the rest."
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" ||
        die "the packages above could not be installed; LLVM 22 comes from Debian 12's security archive"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    local folder=$1 generator=()
    shift
    command -v cmake >/dev/null || die "CMake 4.4 or later is needed, and there is no cmake on PATH"
    [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@"
}

# build FOLDER [TARGET...]
build() {
    local folder=$1
    shift
    cmake --build "$folder" --parallel "$(nproc)" ${1:+--target} "$@"
}
