gclab_library(safepoint Threads::Threads)
