find_package(rapidcheck REQUIRED)

gclab_library(check gclab_verify gclab_play gclab_workloads)
target_link_libraries(gclab_check PRIVATE rapidcheck)
