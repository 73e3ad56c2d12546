#include "workloads/hprof/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "runtime/errors.hpp"
#include "workloads/hprof/reader.hpp"

namespace gclab::hprof {
namespace {

template <class T>
using Held = Root<T, CheckedMutator>;
using Bare = Ref<Object, CheckedMutator>;

/// From ids to objects. It is as large as the dump, so it counts against the heap.
class ObjectIndex {
 public:
  /// Reads the ids.
  ObjectIndex(CheckedMutator& mutator, const Survey& survey)
      : mutator_(mutator),
        ids_(mutator, make_array<Id>(mutator, survey.objects)),
        objects_(mutator, make_array<Field<Object>>(mutator, survey.objects)) {
    struct Lister : Visitor {
      void on_object(const DumpedObject& object) override { ids[listed++] = object.id; }
      std::span<Id> ids;
      std::size_t listed = 0;
    } lister;
    const std::span<Id> ids = lister.ids = ids_->elements();
    read_dump(survey.path, lister);
    std::ranges::sort(ids);
    if (const auto twice = std::ranges::adjacent_find(ids); twice != ids.end()) {
      throw InputError{fmt::format("{}: two objects have the id {:#x}", survey.path, *twice)};
    }
  }

  /// The place of an id among all. Most lie near the last object's, so the search starts there.
  std::optional<std::uint32_t> rank(Id id) const {
    const std::span<const Id> ids = ids_->elements();
    constexpr std::size_t reach = 64;
    const std::size_t low = near_ - std::min(near_, reach);
    const std::span nearby = ids.subspan(low, std::min(2 * reach, ids.size() - low));
    const std::span searched = id >= nearby.front() && id <= nearby.back() ? nearby : ids;
    const auto found = std::ranges::lower_bound(searched, id);
    if (found == searched.end() || *found != id) return std::nullopt;
    return &*found - ids.data();
  }
  std::uint32_t move_to(Id id) { return near_ = rank(id).value(); }

  Bare at(std::uint32_t rank) const { return mutator_.load(objects_, rank); }
  Bare find(Id id) const {
    const std::optional<std::uint32_t> found = rank(id);
    return found ? at(*found) : nullptr;
  }
  void set(std::uint32_t rank, const java::Shape& shape, Bare object) {
    shape.label(object.object(), rank);
    mutator_.store(objects_, rank, object);
  }

 private:
  CheckedMutator& mutator_;
  Held<Array<Id>> ids_;
  Held<RefArray<Object>> objects_;
  std::size_t near_ = 0;
};

/// A Reference is made with its referent, so it must wait for that.
struct DeferredReference {
  std::uint32_t rank, type;
  Id referent;
};

class ObjectMaker : public Visitor {
 public:
  ObjectMaker(CheckedMutator& mutator, const Survey& survey, const java::Shapes& shapes,
              ObjectIndex& index)
      : mutator_(mutator),
        shapes_(shapes),
        index_(index),
        deferred_(mutator, make_array<DeferredReference>(mutator, survey.references)) {}

  void on_object(const DumpedObject& object) override {
    const std::uint32_t rank = index_.move_to(object.id);
    if (object.type.is_reference()) {
      (*deferred_)[count_++] = {rank, object.type_index, 0};
      return;
    }
    const java::Shape& shape = shapes_[object.type_index];
    index_.set(rank, shape, make(mutator_, shape.id, object.length));
  }

  void on_reference(std::uint32_t slot, Id target) override {
    if (slot == referent_slot) (*deferred_)[count_ - 1].referent = target;
  }

  /// One whose referent is a later Reference waits for the second sweep. In a longer chain of
  /// References, a referent that is missing even then is left out.
  void make_references() {
    for (const bool is_last_sweep : {false, true}) {
      for (std::size_t i = 0; i < count_; ++i) {
        const auto [rank, type, referent_id] = (*deferred_)[i];
        const Bare referent = index_.find(referent_id);
        if (index_.at(rank) || (!is_last_sweep && !referent && index_.rank(referent_id))) continue;
        index_.set(rank, shapes_[type],
                   Bare{java::make_reference(mutator_, shapes_[type], referent.object())});
      }
    }
  }

 private:
  CheckedMutator& mutator_;
  const java::Shapes& shapes_;
  ObjectIndex& index_;
  Held<Array<DeferredReference>> deferred_;
  std::size_t count_ = 0;
};

class ObjectLinker : public Visitor {
 public:
  ObjectLinker(CheckedMutator& mutator, const java::Shapes& shapes, ObjectIndex& index)
      : mutator_(mutator), shapes_(shapes), index_(index), holder_(mutator) {}

  void on_object(const DumpedObject& object) override {
    holder_ = index_.at(index_.move_to(object.id));
  }

  void on_reference(std::uint32_t slot, Id target) override {
    if (slot == referent_slot) return;
    const ObjectRef holder = holder_.object();
    mutator_.store(holder_, *shapes_.of(holder).slot(holder, slot), index_.find(target));
    mutator_.poll();
  }

  void on_root(RootKind kind, Id target) override {
    if (const Bare object = index_.find(target)) roots.emplace_back(mutator_, object, kind);
  }

  std::vector<GlobalRoot<Object>> roots;

 private:
  CheckedMutator& mutator_;
  const java::Shapes& shapes_;
  ObjectIndex& index_;
  Held<Object> holder_;
};

}  // namespace

Survey Survey::of(const std::string& path) {
  struct Counter : Visitor {
    void on_object(const DumpedObject& object) override {
      ++survey.objects;
      survey.references += object.type.is_reference() ? 1 : 0;
      survey.size += heap_size(object.type, object.length);
    }
    Survey survey;
  } counter;
  counter.survey.path = path;
  counter.survey.types = read_dump(path, counter).types();
  if (counter.survey.objects == 0) throw InputError{path + ": the dump has no objects"};
  return std::move(counter.survey);
}

Bytes Survey::peak_size() const {
  return size + array_size_of<Id>(objects) + array_size_of<Slot>(objects) +
         array_size_of<DeferredReference>(references);
}

std::vector<GlobalRoot<Object>> load(CheckedMutator& mutator, const Survey& survey,
                                     const java::Shapes& shapes) {
  ObjectIndex index{mutator, survey};
  ObjectMaker maker{mutator, survey, shapes, index};
  read_dump(survey.path, maker);
  maker.make_references();
  ObjectLinker linker{mutator, shapes, index};
  read_dump(survey.path, linker);
  return std::move(linker.roots);
}

}  // namespace gclab::hprof
