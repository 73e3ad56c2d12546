# What gclab's libraries link to. gclab's own build reads this, and so does find_package(gclab).
find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(gclab_jemalloc REQUIRED QUIET IMPORTED_TARGET jemalloc>=5.3)
pkg_check_modules(gclab_compression REQUIRED QUIET IMPORTED_TARGET libzstd>=1.4 zlib)
