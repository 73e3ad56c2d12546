#include "collectors/generational_barriers/generational_barriers.hpp"

#include "collectors/generational/generational_impl.hpp"

namespace gclab {

template class BasicGenerational<ObjectLogging>;
template class BasicGenerational<FieldLogging>;
template class BasicGenerational<NoBarrier>;

}  // namespace gclab
