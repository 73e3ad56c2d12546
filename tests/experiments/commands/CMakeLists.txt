find_package(nlohmann_json REQUIRED)

gclab_tests(commands gclab_process gclab_jvm_logs nlohmann_json::nlohmann_json)
add_dependencies(commands_tests gclab)
