#include "workloads/references.hpp"

#include <algorithm>
#include <utility>

namespace gclab {

WorkloadInfo References::info() {
  constexpr int most = 100'000'000;
  return {"references",
          "A soft cache, weak listeners, finalizable files, and class loaders that come and go",
          {Setting::integer("entries", 100'000, 1, most, "Keys of the cache"),
           Setting::integer("listeners", 20'000, 1, most, "Listeners in use at a time"),
           Setting::integer("files", 1'000, 1, most, "Files in use at a time"),
           Setting::integer("plugins", 16, 1, most, "Class loaders in use at a time"),
           Setting::integer("ops", 2'000'000, 0, max_count, "Cache lookups on each thread")},
          live_size};
}

/// Leaves the cache's values out: they are only softly reachable, and take what room there is.
Bytes References::live_size(const Settings& parameters, int threads) {
  const int ops = parameters.integer("ops");
  const auto ring = [&](int length, int ops_per_element, Bytes element) {
    return array_size_of<Slot>(length) + element * std::min(length, ops / ops_per_element + 1);
  };
  const int entries = parameters.integer("entries");
  const int listeners = parameters.integer("listeners");
  const Bytes cache =
      array_size_of<Slot>(entries) +
      size_of<CacheEntry> * static_cast<std::uint64_t>(expected_distinct(entries, ops));
  const Bytes one_class =
      size_of<Class> + array_size_of<Slot>(1) + array_size_of<char>(class_name(0, 0).size());
  const Bytes plugin = size_of<Instance> + size_of<Loader> + one_class * classes_per_plugin;
  return (size_of<Server> + size_of<ReferenceQueue> + cache +
          ring(listeners, ops_per_listener, size_of<Listener>) +
          ring(2 * listeners, ops_per_listener, size_of<Registration>) +
          ring(parameters.integer("files"), ops_per_file, size_of<File> + size_of<FinalReference>) +
          ring(parameters.integer("plugins"), ops_per_plugin, plugin)) *
         threads;
}

References::References(const Settings& parameters, int /*threads*/)
    : entries_(parameters.integer("entries")),
      listeners_(parameters.integer("listeners")),
      files_(parameters.integer("files")),
      plugins_(parameters.integer("plugins")),
      ops_(parameters.integer("ops")) {}

void References::set_up(CheckedMutator& mutator) {
  close_file_ = vm_.emplace(mutator).finalizers().define(
      [this](CheckedMutator& /*finalizer*/, Handle<Object, CheckedMutator> file) {
        if (!std::exchange(file.object().as<File>()->awaits_closing, false)) ++wrongly_finalized_;
      });
}

std::string References::class_name(int plugin, int index) {
  return "plugin" + std::to_string(plugin) + ".Class" + std::to_string(index);
}

}  // namespace gclab
