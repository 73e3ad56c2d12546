gclab_library(runtime fmt::fmt Threads::Threads)
