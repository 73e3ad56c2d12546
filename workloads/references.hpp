#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>

#include "runtime/jvm/instances.hpp"
#include "runtime/jvm/references.hpp"
#include "runtime/jvm/vm.hpp"
#include "workloads/workload.hpp"

namespace gclab {

/// An application server in small: a cache of soft values, weakly registered listeners, files that
/// finalizers close, and plugins whose loaders come and go.
///
/// When a reference is cleared or a finalizer runs is up to the collector, so the checksum counts
/// neither. It covers what the program reads, and each clearing or finalization that came too soon.
class References {
 public:
  static WorkloadInfo info();
  References(const Settings& parameters, int threads);

  void set_up(CheckedMutator& mutator);

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) {
    Random random = worker.random;
    const Root server{mutator, make_server(mutator)};
    std::uint64_t sum = 0;
    for (int op = 0; op < ops_; ++op) {
      sum = mix(sum, look_up(mutator, server, random.below(entries_)));
      if (op % ops_per_listener == 0) {
        sum = mix(sum, replace_listener(mutator, server, op / ops_per_listener));
      }
      if (op % ops_per_file == 0) sum = mix(sum, replace_file(mutator, server, op / ops_per_file));
      if (op % ops_per_plugin == 0) {
        sum = mix(sum, replace_plugin(mutator, server, op / ops_per_plugin));
      }
      mutator.poll();
    }
    vm_->finalizers().await_pending(mutator);
    worker.ends_with(mutator, server);
    return mix(sum, wrongly_finalized_);
  }

 private:
  static constexpr int ops_per_listener = 4, ops_per_file = 32, ops_per_plugin = 10'000;
  static constexpr int value_words = 16, classes_per_plugin = 4;

  using Words = Array<std::int64_t>;
  using CacheEntry = SoftReference<Words>;
  struct Listener : Object {
    std::int64_t number;
    std::array<std::int64_t, 4> state;
  };
  struct Registration : WeakReference<Listener> {
    int number;
  };
  struct File : Object {
    std::int64_t descriptor;
    bool awaits_closing;
    std::array<char, 128> buffer;
  };
  struct Server : Object {
    Field<RefArray<CacheEntry>> cache;
    Field<RefArray<Listener>> listeners;
    /// Twice as long as `listeners`, so half of its entries have outlived theirs.
    Field<RefArray<Registration>> registry;
    Field<ReferenceQueue> stale;
    Field<RefArray<File>> files;
    Field<RefArray<Instance>> plugins;
    static constexpr std::tuple references{&Server::cache, &Server::listeners, &Server::registry,
                                           &Server::stale, &Server::files,     &Server::plugins};
  };

  static Bytes live_size(const Settings& parameters, int threads);

  template <Mutator M>
  Ref<Server, M> make_server(M& mutator) const {
    const Root server{mutator,
                      make<Server>(mutator, make_array<Field<CacheEntry>>(mutator, entries_))};
    const auto set = [&](auto field, const auto& value) { mutator.store(server, field, value); };
    set(&Server::listeners, make_array<Field<Listener>>(mutator, listeners_));
    set(&Server::registry, make_array<Field<Registration>>(mutator, 2ULL * listeners_));
    set(&Server::stale, make<ReferenceQueue>(mutator));
    set(&Server::files, make_array<Field<File>>(mutator, files_));
    set(&Server::plugins, make_array<Field<Instance>>(mutator, plugins_));
    return server;
  }

  /// A miss computes what a hit would have found.
  template <Mutator M>
  static std::int64_t look_up(M& mutator, Handle<Server, M> server, int key) {
    const auto entry = mutator.load(mutator.load(server, &Server::cache), key);
    if (const auto value = entry ? referent_of(mutator, entry) : nullptr) {
      return (*value)[key % value_words];
    }
    const auto value = make_array<std::int64_t>(mutator, value_words);
    for (int word = 0; word < value_words; ++word) (*value)[word] = std::int64_t{key} * 31 + word;
    const std::int64_t result = (*value)[key % value_words];
    const auto fresh = make_soft(mutator, value);
    mutator.store(mutator.load(server, &Server::cache), key, fresh);
    return result;
  }

  /// Drops the oldest listener, once it has been called through the registry.
  template <Mutator M>
  std::int64_t replace_listener(M& mutator, Handle<Server, M> server, int number) const {
    std::int64_t result = 0;
    auto registry = mutator.load(server, &Server::registry);
    auto stale = mutator.load(server, &Server::stale);
    while (const auto cleared = poll_queue<Registration>(mutator, stale)) {
      if (cleared->number >= number - listeners_) ++result;
      const std::size_t slot = cleared->number % registry->length;
      if (mutator.load(registry, slot) == cleared) mutator.store(registry, slot, nullptr);
      mutator.poll(registry, stale);
    }
    if (number >= listeners_) {
      const auto oldest = mutator.load(registry, (number - listeners_) % registry->length);
      if (const auto listener = oldest ? referent_of(mutator, oldest) : nullptr) {
        result += listener->number;
      }
    }

    const auto listener = make<Listener>(mutator);
    listener->number = number;
    mutator.store(mutator.load(server, &Server::listeners), number % listeners_, listener);
    const auto registration =
        make_reference<Registration>(mutator, listener, mutator.load(server, &Server::stale));
    registration->number = number;
    mutator.store(mutator.load(server, &Server::registry), number % (2 * listeners_), registration);
    return result;
  }

  /// Drops the oldest file without closing it.
  template <Mutator M>
  std::int64_t replace_file(M& mutator, Handle<Server, M> server, int number) {
    const Root file{mutator, make<File>(mutator)};
    file->descriptor = number;
    vm_->finalizers().attach(mutator, file, close_file_);
    const auto files = mutator.load(server, &Server::files);
    const auto oldest = mutator.load(files, number % files_);
    mutator.store(files, number % files_, file);
    if (!oldest) return 0;
    oldest->awaits_closing = true;
    return oldest->descriptor;
  }

  /// Drops the oldest plugin, of which one instance is all that is left to keep the classes.
  template <Mutator M>
  std::int64_t replace_plugin(M& mutator, Handle<Server, M> server, int number) {
    Classes& classes = vm_->classes();
    const Root loader{mutator, classes.make_loader(mutator)};
    Root<Class, M> type{mutator};
    for (int index = 0; index < classes_per_plugin; ++index) {
      const std::string name = class_name(number, index);
      type = classes.define(mutator, loader, {.name = name, .constants = 1});
      Classes::store(mutator, type, ClassMember::constant, 0, vm_->intern(mutator, name));
    }
    const auto instance = make<Instance>(mutator, type);
    const auto plugins = mutator.load(server, &Server::plugins);
    const auto oldest = mutator.load(plugins, number % plugins_);
    mutator.store(plugins, number % plugins_, instance);
    if (!oldest) return 0;
    const auto its_loader = mutator.load(mutator.load(oldest, &Instance::type), &Class::loader);
    const auto first = classes.find(mutator, its_loader, class_name(number - plugins_, 0));
    return first ? Classes::load<String>(mutator, first, ClassMember::constant, 0)->length : -1;
  }

  static std::string class_name(int plugin, int index);

  int entries_, listeners_, files_, plugins_, ops_;
  std::atomic<std::int64_t> wrongly_finalized_{0};
  std::optional<Vm> vm_;
  Finalizers::Method close_file_ = nullptr;
};

}  // namespace gclab
