find_package(Boost REQUIRED)
gclab_library(statistics Boost::headers)
