# shellcheck shell=bash
# Installs what is missing and builds. Sourced by installer/run, installer/test and .ci/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build ccache mold binutils qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev
    libqcustomplot-dev libqscintilla2-qt6-dev libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libxxhash-dev
    libzip-dev libdw-dev 'libclang-15-dev|libclang-dev' opencl-c-headers ocl-icd-libopencl1)
# shellcheck disable=SC2034 # used by the scripts that source this one
test_packages=(clang-19 'rocm-device-libs|rocm-device-libs-17' librapidcheck-dev pocl-opencl-icd mesa-opencl-icd clinfo clpeak chromium xvfb xauth openssh-client locales
    python3-numpy python3-pyopencl ocl-icd-opencl-dev)
# Each with what is lost without it.
optional_packages=('pocl-opencl-icd:running OpenCL on the CPU' 'oclgrind:checking OpenCL for races and uninitialised values'
    'fonts-dejavu-core:the usual fonts' 'clangd-19:completion and navigation in the editor')

say() { printf '%s\n' "$*" >&2; }

name_packages() {
    say "Install these, or their equivalents, and run this again:"
    say "  Fedora: gcc-c++ cmake ninja-build qt6-qtbase-devel qt6-qtsvg-devel qcustomplot-qt6-devel" \
        "qscintilla-qt6-devel cli11-devel tomlplusplus-devel json-devel xxhash-devel elfutils-devel clang-devel" \
        "libstdc++-static libzip-devel opencl-headers ocl-icd pocl"
    say "  Arch: gcc cmake ninja qt6-base qt6-svg qscintilla-qt6 cli11 tomlplusplus nlohmann-json xxhash libelf" \
        "libzip clang opencl-headers ocl-icd pocl, and QCustomPlot built for Qt 6"
    say "  Debian, Ubuntu: ${build_packages[*]}"
}

is_installed() {
    local package
    for package in ${1//|/ }; do
        ! dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || return 0
    done
    return 1
}

# Prints the first of "a|b" that the distribution has, or nothing.
offered() {
    local package
    for package in ${1//|/ }; do
        if [[ $(LC_ALL=C apt-cache policy "$package" 2>/dev/null) == *'Candidate: '[0-9]* ]]; then
            echo "$package"
            return
        fi
    done
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
apt_install() { as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@" >&2; }

# Asks for sudo only if one of the packages is missing. Elsewhere than on Debian's kin, CMake finds that out.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() chosen=() name
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing: ${missing[*]}"
    as_root apt-get update >&2 || say "Some package lists could not be updated; going on with the rest."
    for package in "${missing[@]}"; do
        name=$(offered "$package")
        chosen+=("${name:-${package%%|*}}")
    done
    if ! apt_install "${chosen[@]}"; then
        name_packages
        return 1
    fi
}

# One that cannot be had costs only its feature.
install_optional_packages() {
    command -v apt-get >/dev/null || return 0
    local entry package
    for entry in "${optional_packages[@]}"; do
        package=${entry%%:*}
        is_installed "$package" || { [[ -n $(offered "$package") ]] && apt_install "$package"; } ||
            say "$package cannot be installed here, so this goes on without ${entry#*:}."
    done
}

# The tests compile CUDA with the real NVRTC. Without a toolkit, conda-forge's serves where micromamba exists;
# without either, those tests skip.
provide_nvrtc() {
    local prefix=$root/build/nvrtc
    if [[ -n ${CUDA_HOME:-} ]] || compgen -G '/usr/local/cuda/lib64/libnvrtc.so*' >/dev/null; then
        return 0
    fi
    if [[ ! -d $prefix ]] && command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$prefix" -c conda-forge cuda-nvrtc cuda-cudart-dev cuda-crt cuda-cccl >&2 ||
            say "NVRTC could not be installed, so the CUDA tests will skip."
    fi
    [[ ! -d $prefix ]] || export CUDA_HOME=$prefix
}

# A test chooses between this NVRTC and a current one. Without it, that test skips.
provide_old_nvrtc() {
    [[ -d $root/build/nvrtc-12.6 ]] || ! command -v micromamba >/dev/null ||
        micromamba create -q -y -p "$root/build/nvrtc-12.6" -c conda-forge cuda-nvrtc=12.6 cuda-cudart-dev=12.6 \
            cuda-cccl=12.6 >&2 || say "NVRTC 12.6 could not be installed, so its test will skip."
}

# A test runs the examples on a second driver. Without it, that test skips.
provide_second_driver() {
    [[ -d $root/build/pocl-7 ]] || ! command -v micromamba >/dev/null ||
        micromamba create -q -y -p "$root/build/pocl-7" -c conda-forge pocl-cpu=7 >&2 ||
        say "PoCL 7 could not be installed, so its test will skip."
}

# The tests start an sshd and a Slurm of their own. Installing the packages would enable their daemons, so they
# are only unpacked, with the libraries that this machine lacks. Without them, those tests skip.
provide_servers() {
    local folder=$root/build/servers wanted=(openssh-server libnss-wrapper tcsh munge slurmctld slurmd slurm-client
        slurm-wlm-basic-plugins) lacking package
    if [[ -d $folder ]] || ! command -v apt-get >/dev/null; then
        return 0
    fi
    rm -rf "$folder.part"
    mkdir -p "$folder.part"
    mapfile -t lacking < <(apt-get -s install --no-install-recommends "${wanted[@]}" | awk '$1 == "Inst" && $3 !~ /^\[/ {print $2}')
    if ! (cd "$folder.part" && apt-get -qq download "${wanted[@]}" "${lacking[@]}" >&2); then
        say "sshd and Slurm could not be fetched, so their tests will skip."
        return 0
    fi
    for package in "$folder.part"/*.deb; do
        dpkg-deb -x "$package" "$folder.part"
        rm "$package"
    done
    mv "$folder.part" "$folder"
}

# The archive must suit Ubuntu 22.04.
# shellcheck disable=SC2034 # used by the scripts that source this one
archive_glibc=2.35

# Reads the output of objdump -T, and prints the newest version of glibc that it names.
newest_glibc() { grep -o 'GLIBC_[0-9.]*' | sed 's/GLIBC_//' | sort -V | tail -n 1; }

# is_at_most VERSION LIMIT
is_at_most() { printf '%s\n' "$1" "$2" | sort -CV; }

# configure [CMAKE ARGUMENT…]
configure() {
    local log
    if ! log=$(cmake -S "$root" --preset release "$@" 2>&1); then
        say "$log"
        name_packages
        return 1
    fi
}

# build [TARGET…]. It is silent if there is nothing to do, and leaves stdout to the program.
build() {
    ninja -C "$root/build" -j "$(nproc)" "$@" |
        { grep --line-buffered -Ev '^ninja: (Entering|no work)|Re-checking globbed' || true; } >&2
}
