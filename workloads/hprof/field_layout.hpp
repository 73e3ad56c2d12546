#pragma once

#include <cstdint>
#include <vector>

namespace gclab::hprof {

/// Places fields as JDK 25 does with compact headers, since a dump gives no offsets. A subclass
/// starts from a copy of its superclass's layout.
class FieldLayout {
 public:
  explicit FieldLayout(std::uint32_t begin) : end_(begin) {}

  /// Adds the fields of one class. Its slots come after all earlier ones.
  void add(std::vector<std::uint32_t> primitive_sizes, std::size_t references);

  /// With padding.
  std::uint32_t size() const;
  const std::vector<std::uint32_t>& slot_offsets() const { return slot_offsets_; }

 private:
  struct Hole {
    std::uint32_t offset, size;
  };

  void add_references(std::size_t count);
  /// In the first hole from `lowest` on that takes it, or else at the end.
  std::uint32_t place(std::uint32_t size, std::uint32_t lowest);

  std::uint32_t end_;
  /// Each is aligned to its size.
  std::vector<Hole> holes_;
  std::vector<std::uint32_t> slot_offsets_;
};

}  // namespace gclab::hprof
