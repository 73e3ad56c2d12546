gclab_collector(epsilon.hpp Epsilon)
