gclab_collector(mark_copy.hpp MarkCopy)
