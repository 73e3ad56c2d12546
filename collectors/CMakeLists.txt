# gclab_collector(HEADER CLASS): registers the collector CLASS, declared in this folder's HEADER.
# That is all it takes for the collector to get every workload, test and report.
function(gclab_collector header class)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${header})
  set_property(GLOBAL APPEND PROPERTY GCLAB_COLLECTOR_HEADERS ${path})
  set_property(GLOBAL APPEND PROPERTY GCLAB_COLLECTOR_CLASSES ${class})
endfunction()

gclab_library(collectors gclab_runtime PkgConfig::gclab_jemalloc)
# Each collector's hot loops get the compiler's inlining budget to themselves.
if(NOT GCLAB_SANITIZE AND "${CMAKE_BUILD_TYPE}" MATCHES "^(Release)?$" AND NOT CMAKE_UNITY_BUILD)
  set_target_properties(gclab_collectors PROPERTIES UNITY_BUILD OFF)
endif()
gclab_add_folders()

get_property(includes GLOBAL PROPERTY GCLAB_COLLECTOR_HEADERS)
get_property(classes GLOBAL PROPERTY GCLAB_COLLECTOR_CLASSES)
list(REMOVE_DUPLICATES includes)
list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"")
list(JOIN includes "\n" includes)
list(JOIN classes ", " classes)
configure_file(all.hpp.in ${PROJECT_BINARY_DIR}/generated/collectors/all.hpp)
target_include_directories(gclab_collectors PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)
