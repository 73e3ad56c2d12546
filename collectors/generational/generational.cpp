#include "collectors/generational/generational_impl.hpp"

namespace gclab {

template class BasicGenerational<CardMarking>;

}  // namespace gclab
