gclab_library(runtime gclab_safepoint fmt::fmt TBB::tbb)
