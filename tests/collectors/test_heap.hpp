#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string_view>

#include "runtime/managed_thread.hpp"

namespace gclab {

using M = CheckedMutator;

/// Sanitized and unoptimised builds run the same tests on less data.
constexpr auto scaled([[maybe_unused]] auto full, [[maybe_unused]] auto reduced) {
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  return full;
#else
  return reduced;
#endif
}

inline void PrintTo(Bytes size, std::ostream* out) { *out << size.count << " bytes"; }

struct Subject {
  const Traits& traits() const { return type.info.traits; }
  /// `size`, unless the collector needs room for all the garbage too.
  Bytes recycling(Bytes size) const { return traits().reclaims ? size : 512_MiB; }

  CollectorType type;
  int gc_threads;
};

enum class Checks : std::uint8_t {
  none,    ///< As in a timed run.
  poison,  ///< Walkable, with free memory poisoned.
  verify   ///< Also verified before and after each collection.
};

/// A heap, and the calling thread's mutator on it.
class TestHeap : HeapObserver {
 public:
  TestHeap(const Subject& subject, Bytes size, Checks checks = Checks::verify,
           std::uint64_t collect_every = 0);
  TestHeap(const CollectorType& type, HeapConfig config, Checks checks = Checks::verify);
  /// Fails the test if a managed thread has failed.
  ~TestHeap() override;

  /// Verifies the heap, and that everything reachable is an object of it.
  void expect_whole();
  /// A young collection and a full one.
  void collect_both_ways();
  /// The bytes of the objects that a full collection leaves.
  Bytes unreclaimed();
  std::optional<std::uint64_t> counter(const std::string& name) const;
  /// Makes every poll collect, or ends that.
  void collect_at_every_poll(bool enabled);

  /// Calls `body(mutator, index)` on `count` managed threads, and `meanwhile` on this one.
  void run_threads(
      int count, const std::function<void(M&, int)>& body,
      const std::function<void()>& meanwhile = [] {});

  Heap heap;
  M mutator;

 private:
  static HeapConfig checked(HeapConfig config, Checks checks, HeapObserver* observer);

  void before_collection(StoppedWorld& world) override;
  void after_collection(StoppedWorld& world, CollectionKind done) override;
  void after_cycle_stop(StoppedWorld& world) override;
  void verify(const StoppedWorld& world, std::string_view when) const;

  Checks checks_;
  bool collects_at_every_poll_ = false;
};

/// Waits in a safe region.
void await(M& mutator, const std::function<bool()>& condition);
/// Waits outside one, and answers no request meanwhile.
void await_without_polling(const std::function<bool()>& condition);

}  // namespace gclab
