# `cpack --config build/CPackConfig.cmake -B DIR` makes DIR/gclab_VERSION_ARCHITECTURE.deb.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES OFF) # The report of a crash names the functions on the stack.
set(CPACK_PACKAGE_CONTACT "The gclab developers" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION [[
Pluggable collectors on one multi-threaded runtime, with workloads, benchmark
suites, checks and reports. It includes the headers and libraries with which
a project adds collectors and workloads of its own.]])

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Besides the shared libraries: gnuplot draws, and the rest builds what `gclab new` writes.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot"
  "g++ (>= 4:12)" "cmake (>= 3.25)" make pkg-config
  libfmt-dev libjemalloc-dev librapidcheck-dev libtbb-dev libtomlplusplus-dev libzstd-dev
  zlib1g-dev)
# What FetchContent needs to build gclab itself. This program has dygraphs compiled in.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
  git libboost-math-dev libcli11-dev libjs-dygraphs nlohmann-json3-dev)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS bash-completion default-jdk-headless graphviz
  libasm-java)

include(CPack)
