find_package(nlohmann_json REQUIRED)

gclab_tests(lisp gclab_runner gclab_process gclab_results gclab_verify nlohmann_json::nlohmann_json)
add_dependencies(lisp_tests gclab)
