find_package(nlohmann_json REQUIRED)

gclab_tests(logs gclab_logs gclab_jvm_logs nlohmann_json::nlohmann_json)
