gclab_library(process gclab_runtime)
