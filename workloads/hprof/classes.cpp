#include "workloads/hprof/classes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace gclab::hprof {
namespace {

struct Primitive {
  std::string_view name;
  char letter;
  std::uint32_t size;
};

constexpr std::uint8_t first_primitive_code = 4;
constexpr std::array<Primitive, 8> primitives{{{"boolean", 'Z', 1},
                                               {"char", 'C', 2},
                                               {"float", 'F', 4},
                                               {"double", 'D', 8},
                                               {"byte", 'B', 1},
                                               {"short", 'S', 2},
                                               {"int", 'I', 4},
                                               {"long", 'J', 8}}};

constexpr std::size_t deepest_inheritance = 1000;

/// Places `fields`, and numbers the slots among them.
void place_fields(std::vector<DumpedField>& fields, FieldLayout& layout) {
  const std::size_t first_slot = layout.slot_offsets().size();
  std::vector<std::uint32_t> primitive_sizes;
  std::size_t references = 0;
  for (DumpedField& field : fields) {
    if (field.type.is_reference()) {
      field.slot = first_slot + references++;
    } else {
      primitive_sizes.push_back(field.type.size_in_heap());
    }
  }
  layout.add(std::move(primitive_sizes), references);
}

/// A final reference counts as a phantom one, since there is no finalizer to run.
java::Kind kind_of(std::string_view name, java::Kind inherited) {
  if (name == "java.lang.ref.Reference") return java::Kind::phantom_reference;
  if (inherited == java::Kind::instance) return inherited;
  if (name == "java.lang.ref.SoftReference") return java::Kind::soft_reference;
  return name == "java.lang.ref.WeakReference" ? java::Kind::weak_reference : inherited;
}

}  // namespace

BasicType BasicType::read(Input& input) {
  const BasicType type{static_cast<std::uint8_t>(input.number(1))};
  input.require(type.is_reference() || (type.code >= first_primitive_code &&
                                        type.code < first_primitive_code + primitives.size()),
                "a value is of no known type");
  return type;
}

std::uint32_t BasicType::size_in_heap() const {
  return is_reference() ? java::reference_size : primitives[code - first_primitive_code].size;
}

std::string source_name(std::string_view internal_name) {
  const std::size_t dimensions = internal_name.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return std::string{internal_name};
  std::string name{internal_name.substr(dimensions)};
  if (dimensions > 0) {
    const auto* primitive = std::ranges::find(primitives, name.front(), &Primitive::letter);
    name = primitive != primitives.end() ? primitive->name : name.substr(1, name.size() - 2);
  }
  std::ranges::replace(name, '/', '.');
  for (std::size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

const DumpedClass* DumpedClasses::find(Id id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? &found->second : nullptr;
}

void DumpedClasses::add(DumpedClass&& dumped, const Input& input) {
  if (dumped.name == "java.lang.Class") class_class_ = dumped.id;
  const Id id = dumped.id;
  const auto [entry, is_new] = by_id_.try_emplace(id, std::move(dumped));
  input.require(id != 0 && is_new, "a class has no id of its own");
  in_order_.push_back(&entry->second);
}

bool DumpedClasses::is_missing(Id id) const {
  for (std::size_t depth = 0; id != 0 && depth < deepest_inheritance; ++depth) {
    const DumpedClass* const dumped = find(id);
    if (dumped == nullptr) return true;
    id = dumped->superclass_id;
  }
  return false;
}

const DumpedClass& DumpedClasses::laid_out(Id id, const Input& input) {
  const auto known = [&](Id wanted) -> DumpedClass& {
    const auto found = by_id_.find(wanted);
    if (found == by_id_.end()) input.fail(fmt::format("there is no class {:#x}", wanted));
    return found->second;
  };
  DumpedClass& result = known(id);
  std::vector<DumpedClass*> waiting;
  for (DumpedClass* next = &result; !next->layout; next = &known(next->superclass_id)) {
    waiting.push_back(next);
    input.require(waiting.size() <= deepest_inheritance, "a class has too many superclasses");
    if (next->superclass_id == 0) break;
  }
  for (; !waiting.empty(); waiting.pop_back()) lay_out(*waiting.back(), input);
  return result;
}

void DumpedClasses::lay_out(DumpedClass& dumped, const Input& input) {
  const DumpedClass* const superclass = dumped.superclass = find(dumped.superclass_id);
  const java::Kind inherited =
      superclass != nullptr ? types_[superclass->type].kind : java::Kind::instance;
  const java::Kind kind = kind_of(dumped.name, inherited);
  if (inherited == java::Kind::instance && kind != inherited) {
    input.require(superclass == nullptr || superclass->record_size == 0,
                  "java.lang.ref.Reference inherits fields");
    dumped.layout.emplace(java::reference_fields_end);
    for (DumpedField& field : dumped.fields) {
      if (field.name == "referent" && field.type.is_reference()) field.slot = referent_slot;
    }
  } else {
    dumped.layout = superclass != nullptr ? superclass->layout : FieldLayout{java::header_size};
    place_fields(dumped.fields, *dumped.layout);
  }

  // A record has the class's own fields first, and then those of each superclass.
  for (const DumpedField& field : dumped.fields) {
    if (field.slot != no_slot) dumped.sources.push_back({dumped.record_size, field.slot});
    dumped.record_size += field.type.size_in_dump(input);
  }
  if (superclass != nullptr) {
    for (const auto& [offset, slot] : superclass->sources) {
      dumped.sources.push_back({dumped.record_size + offset, slot});
    }
    dumped.record_size += superclass->record_size;
  }
  input.require(dumped.record_size <= Input::capacity, "a class has too many fields");
  dumped.type = add_type({dumped.name, kind, dumped.layout->size(), dumped.layout->slot_offsets()},
                         &dumped, input);
}

std::uint32_t DumpedClasses::lay_out_statics(DumpedClass& dumped, const Input& input) {
  input.require(class_class_ != 0, "there is no class java.lang.Class");
  const DumpedClass& class_class = laid_out(class_class_, input);
  input.require(!types_[class_class.type].is_reference(), "java.lang.Class is a Reference");
  FieldLayout layout = *class_class.layout;
  place_fields(dumped.statics, layout);
  return shared_type({class_class.name, java::Kind::instance, layout.size(), layout.slot_offsets()},
                     &class_class, input);
}

std::uint32_t DumpedClasses::reference_array_type(std::string name, const Input& input) {
  return shared_type({std::move(name), java::Kind::reference_array, java::reference_size}, nullptr,
                     input);
}

std::uint32_t DumpedClasses::data_array_type(BasicType element, const Input& input) {
  input.require(!element.is_reference(), "an array of primitives holds references");
  const Primitive& primitive = primitives[element.code - first_primitive_code];
  return shared_type({fmt::format("{}[]", primitive.name), java::Kind::data_array, primitive.size},
                     nullptr, input);
}

std::uint32_t DumpedClasses::add_type(java::Type type, const DumpedClass* owner,
                                      const Input& input) {
  input.require(type.size <= java::largest_instance, "a class has too many fields");
  input.require(types_.size() < java::most_types, "there are too many classes");
  types_.push_back(std::move(type));
  classes_of_types_.push_back(owner);
  return types_.size() - 1;
}

std::uint32_t DumpedClasses::shared_type(java::Type type, const DumpedClass* owner,
                                         const Input& input) {
  const auto [entry, is_new] = shared_types_.try_emplace(type);
  if (is_new) entry->second = add_type(std::move(type), owner, input);
  return entry->second;
}

}  // namespace gclab::hprof
