gclab_collector(mark_compact.hpp MarkCompact)
