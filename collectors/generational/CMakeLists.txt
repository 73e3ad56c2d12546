gclab_collector(generational.hpp Generational)
