gclab_library(runner gclab_collectors gclab_workloads gclab_counters gclab_lag)

# The workloads are compiled once for each collector, and once for checked mode.
function(gclab_compile_workloads header mutator)
  string(MAKE_C_IDENTIFIER ${mutator} name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  configure_file(programs.cpp.in ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(gclab_runner PRIVATE ${source})
endfunction()

get_property(headers GLOBAL PROPERTY GCLAB_COLLECTOR_HEADERS)
get_property(classes GLOBAL PROPERTY GCLAB_COLLECTOR_CLASSES)
foreach(header class IN ZIP_LISTS headers classes)
  gclab_compile_workloads(${header} "MutatorFor<${class}>")
endforeach()
gclab_compile_workloads(runtime/mutator.hpp CheckedMutator)
