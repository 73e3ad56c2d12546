#include "workloads/lisp/complaint.hpp"

#include <fmt/format.h>

namespace gclab::lisp {

void complain_of_type(const char* expected, ObjectRef culprit) {
  throw Complaint{fmt::format("expected {}, got", expected), culprit};
}

void complain_of_index(std::int64_t index, std::size_t length) {
  throw Complaint{fmt::format("index {} is out of range for length {}", index, length)};
}

}  // namespace gclab::lisp
