# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root, and knows the Debian packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}

build_packages=(g++ cmake ninja-build pkg-config libtbb-dev libjemalloc-dev libbenchmark-dev
  libgtest-dev libgmock-dev librapidcheck-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev
  libfmt-dev libboost-math-dev libjs-dygraphs libzstd-dev zlib1g-dev dpkg-dev file)
test_packages=(graphviz spin chromium slurm-wlm munge libnss-wrapper git make groff-base
  clang-19 libasm-java)
lint_packages=(clang-19 clang-format clang-tidy-19 libclang-rt-19-dev shellcheck node-typescript)
# Any gnuplot and any JDK will do, and Debian's gnuplots exclude each other.
command -v gnuplot >/dev/null || build_packages+=(gnuplot-nox)
command -v javac >/dev/null || test_packages+=(default-jdk-headless)

# install_packages PACKAGE...: installs those that are missing, or names them where it cannot.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. gclab needs your system's counterparts of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  if ! "${as_root[@]}" apt-get update -qq ||
    ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends --no-remove "${missing[@]}"; then
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

need_build_packages() { install_packages "${build_packages[@]}"; }
need_test_packages() { install_packages "${build_packages[@]}" "${test_packages[@]}"; }
need_lint_packages() { install_packages "${build_packages[@]}" "${lint_packages[@]}"; }

# run_tests BUILD_FOLDER [CTEST_FLAG...]
run_tests() { ctest --output-on-failure --no-tests=error --timeout 300 --test-dir "$@"; }
