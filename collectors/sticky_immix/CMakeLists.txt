gclab_collector(sticky_immix.hpp StickyImmix)
