gclab_collector(immix.hpp Immix)
