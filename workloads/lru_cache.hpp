#pragma once

#include <algorithm>

#include "workloads/workload.hpp"

namespace gclab {

class LruCache {
 public:
  struct Entry : Object {
    Field<Entry> chain, older, newer;
    Field<Array<std::int8_t>> value;
    int key;
    static constexpr std::tuple references{&Entry::chain, &Entry::older, &Entry::newer,
                                           &Entry::value};
  };
  struct Cache : Object {
    Field<RefArray<Entry>> buckets;
    Field<Entry> head;
    int size;
    static constexpr std::tuple references{&Cache::buckets, &Cache::head};
  };

  static constexpr int max_entries = 200'000'000;

  static WorkloadInfo info() {
    return {"lru-cache",
            "A hash table with a doubly linked recency list: old objects are written constantly",
            {Setting::integer("entries", 200'000, 1, max_entries, "Capacity of the cache"),
             Setting::integer("ops", 5'000'000, 0, max_count, "Look-ups, a quarter of them hits")},
            [](const Settings& parameters, int threads) {
              const int entries = parameters.integer("entries");
              const double keys = expected_distinct(4.0 * entries, parameters.integer("ops"));
              return size_with(entries, std::min(entries, static_cast<int>(keys))) * threads;
            }};
  }

  static Bytes size_with(int capacity, int entries) {
    constexpr Bytes mean_value{151};
    return array_size_of<Field<Entry>>(capacity) + (size_of<Entry> + mean_value) * entries;
  }

  LruCache(const Settings& parameters, int /*threads*/)
      : entries_(parameters.integer("entries")), ops_(parameters.integer("ops")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    Random random = worker.random;
    const Root cache{mutator, make_cache(mutator, entries_)};
    std::uint64_t sum = 0;
    for (int i = 0; i < ops_; ++i) sum = mix(sum, access(mutator, cache, random));
    worker.ends_with(mutator, cache);
    return sum;
  }

  template <Mutator M>
  static Ref<Cache, M> make_cache(M& mutator, int entries) {
    const Root head{mutator, make<Entry>(mutator)};
    mutator.store(head, &Entry::newer, head);
    mutator.store(head, &Entry::older, head);
    return make<Cache>(mutator, make_array<Field<Entry>>(mutator, entries), head);
  }

  template <Mutator M>
  static int access(M& mutator, Handle<Cache, M> cache, Random& random) {
    mutator.poll();
    const auto buckets = mutator.load(cache, &Cache::buckets);
    const std::uint32_t capacity = buckets->length;
    const int key = random.below(static_cast<int>(4 * capacity));
    const std::uint32_t bucket = key % capacity;
    // At most four keys share a bucket, so walking a chain needs no poll.
    Ref<Entry, M> entry = mutator.load(buckets, bucket);
    while (entry && entry->key != key) entry = mutator.load(entry, &Entry::chain);
    if (entry) {
      unlink(mutator, entry);
    } else {
      if (static_cast<std::uint32_t>(cache->size) == capacity) {
        evict_oldest(mutator, cache);
      } else {
        ++cache->size;
      }
      entry = add(mutator, cache, bucket, key, random);
    }
    const auto head = mutator.load(cache, &Cache::head);
    const auto newest = mutator.load(head, &Entry::older);
    mutator.store(entry, &Entry::older, newest);
    mutator.store(entry, &Entry::newer, head);
    mutator.store(newest, &Entry::newer, entry);
    mutator.store(head, &Entry::older, entry);
    const auto value = mutator.load(entry, &Entry::value);
    return static_cast<int>(value->length) + (*value)[0];
  }

 private:
  template <Mutator M>
  [[gnu::always_inline]] static void unlink(M& mutator, Ref<Entry, M> entry) {
    const auto older = mutator.load(entry, &Entry::older);
    const auto newer = mutator.load(entry, &Entry::newer);
    mutator.store(older, &Entry::newer, newer);
    mutator.store(newer, &Entry::older, older);
  }

  template <Mutator M>
  [[gnu::always_inline]] static void evict_oldest(M& mutator, Handle<Cache, M> cache) {
    const auto oldest = mutator.load(mutator.load(cache, &Cache::head), &Entry::newer);
    unlink(mutator, oldest);
    const auto buckets = mutator.load(cache, &Cache::buckets);
    const std::uint32_t bucket = oldest->key % buckets->length;
    Ref<Entry, M> before = mutator.load(buckets, bucket);
    if (before == oldest)
      return mutator.store(buckets, bucket, mutator.load(oldest, &Entry::chain));
    while (mutator.load(before, &Entry::chain) != oldest) {
      before = mutator.load(before, &Entry::chain);
    }
    mutator.store(before, &Entry::chain, mutator.load(oldest, &Entry::chain));
  }

  template <Mutator M>
  [[gnu::always_inline]] static Ref<Entry, M> add(M& mutator, Handle<Cache, M> cache,
                                                  std::uint32_t bucket, int key, Random& random) {
    const Root entry{mutator, make<Entry>(mutator)};
    entry->key = key;
    const auto value = make_array<std::int8_t>(mutator, 16 + random.below(240));
    mutator.store(entry, &Entry::value, value);
    (*value)[0] = static_cast<std::int8_t>(key & 127);
    const auto buckets = mutator.load(cache, &Cache::buckets);
    mutator.store(entry, &Entry::chain, mutator.load(buckets, bucket));
    mutator.store(buckets, bucket, entry);
    return entry;
  }

  int entries_, ops_;
};

}  // namespace gclab
