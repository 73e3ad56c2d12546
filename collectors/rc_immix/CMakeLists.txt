gclab_collector(rc_immix.hpp RcImmix)
