gclab_collector(refcount.hpp Refcount)
