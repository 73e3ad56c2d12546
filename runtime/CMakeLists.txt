gclab_library(runtime gclab_safepoint fmt::fmt TBB::tbb)

# Compaction counts bits, and allocation prefetches for writing. Every x86 server since 2010 can.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(gclab_runtime PUBLIC -march=x86-64-v2 -mprfchw)
endif()
