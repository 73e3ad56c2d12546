gclab_tests(memory gclab_runtime)
# The tests stand in for a system whose mmap behaves in another way.
target_link_options(memory_tests PRIVATE LINKER:--wrap=mmap)
