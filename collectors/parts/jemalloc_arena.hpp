#pragma once

#include <memory>
#include <optional>

#include "runtime/heap_memory.hpp"

namespace gclab {

/// A jemalloc arena whose objects all lie in one heap. jemalloc maps its own metadata, in blocks
/// that are larger than the smallest heap, so the heap is charged for the most that it can come to.
class JemallocArena {
 public:
  /// Takes all that is left of `memory`.
  explicit JemallocArena(HeapMemory& memory);
  ~JemallocArena();
  JemallocArena(const JemallocArena&) = delete;
  JemallocArena& operator=(const JemallocArena&) = delete;

  Range range() const { return range_; }
  /// What a request really occupies.
  static Bytes size_class_of(Bytes size);

  /// An explicit thread cache. One thread at a time may use it, and it need not be the same one.
  class Cache {
   public:
    explicit Cache(JemallocArena& arena);
    ~Cache();
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;

    Address allocate(Bytes size);
    void free(Address cell, Bytes size) const;
    void flush();

   private:
    JemallocArena& arena_;
    /// None once the process has as many as jemalloc allows.
    std::optional<unsigned> id_;
    int flags_;
  };

 private:
  struct Hooks;

  void hand_over_range();
  /// Merges neighbouring free extents, so that pages freed in one size class can serve any other.
  void coalesce() const;

  std::unique_ptr<Hooks> hooks_;
  Range range_;
  unsigned id_ = 0;
};

}  // namespace gclab
