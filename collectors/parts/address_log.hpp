#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "runtime/heap_memory.hpp"

namespace gclab {

/// Addresses that many threads append, each to a page of its own, in memory taken from the heap.
/// When that is used up it drops entries, and says so.
class AddressLog {
 public:
  using Page = std::span<Address>;

  AddressLog(HeapMemory& memory, Bytes capacity)
      : entries_(memory.take_table<Address>(capacity.count / sizeof(Address))) {
    clear();
  }

  class Writer {
   public:
    explicit Writer(AddressLog& log) : log_(log) {}

    void append(Address entry) {
      if (used_ == page_.size()) [[unlikely]] {
        flush();
        page_ = log_.take_page();
        if (page_.empty()) return;
      }
      page_[used_++] = entry;
    }
    void flush() {
      if (!page_.empty()) log_.add_page(std::exchange(page_, {}).first(std::exchange(used_, 0)));
    }

   private:
    Page page_;
    std::size_t used_ = 0;
    AddressLog& log_;
  };

  /// The rest only in a stop.
  bool is_complete() const { return !overflowed_; }
  bool empty() const { return written_.empty(); }

  /// Writers may go on meanwhile; the pages stay as they are until they are recycled.
  std::vector<Page> take_written() { return std::exchange(written_, {}); }
  void recycle(std::span<const Page> pages) {
    for (const Page page : pages) free_.push_back(page.data());
  }
  void clear() {
    written_.clear();
    free_.clear();
    unused_ = entries_;
    overflowed_ = false;
  }

 private:
  /// Trades trips to the lock against what an idle thread's page wastes.
  static constexpr std::size_t page_length = 256;

  Page take_page() {
    if (overflowed_) return {};
    const std::lock_guard lock{mutex_};
    if (!free_.empty()) {
      const Page page{free_.back(), page_length};
      free_.pop_back();
      return page;
    }
    overflowed_ = unused_.size() < page_length;
    if (overflowed_) return {};
    return std::exchange(unused_, unused_.subspan(page_length)).first(page_length);
  }
  void add_page(Page page) {
    const std::lock_guard lock{mutex_};
    written_.push_back(page);
  }

  std::span<Address> entries_;
  std::mutex mutex_;
  std::span<Address> unused_;
  std::vector<Address*> free_;
  std::vector<Page> written_;
  std::atomic<bool> overflowed_{false};
};

}  // namespace gclab
