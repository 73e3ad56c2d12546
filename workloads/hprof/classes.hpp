#pragma once

// The classes of a dump, and the types that their objects get.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "workloads/hprof/field_layout.hpp"
#include "workloads/hprof/input.hpp"
#include "workloads/java/java_type.hpp"

namespace gclab::hprof {

/// Stands for the `referent` of a Reference, which is no slot.
inline constexpr std::uint32_t referent_slot = ~0U;
/// Of a primitive field, and of a Reference's other fields.
inline constexpr std::uint32_t no_slot = ~0U - 1;

/// HPROF's number for the type of a field or an element.
struct BasicType {
  /// Fails for a number that names none.
  static BasicType read(Input& input);

  bool is_reference() const { return code == 2; }
  std::uint32_t size_in_heap() const;
  std::uint32_t size_in_dump(const Input& input) const {
    return is_reference() ? input.id_size : size_in_heap();
  }

  std::uint8_t code;
};

struct DumpedField {
  std::string name;
  BasicType type;
  /// Of a static field.
  Id value = 0;
  /// In an instance, or for a static field in the class's own object.
  std::uint32_t slot = no_slot;
};

struct DumpedClass {
  /// Where a reference lies in the record of an instance.
  struct Source {
    std::uint32_t offset, slot;
  };

  Id id = 0, superclass_id = 0, loader = 0;
  std::string name;
  /// Without the inherited ones.
  std::vector<DumpedField> fields, statics;

  // The rest is set once the class is laid out.
  const DumpedClass* superclass = nullptr;
  std::optional<FieldLayout> layout;
  std::uint32_t type = 0;
  std::uint32_t record_size = 0;
  std::vector<Source> sources;
};

/// `[Ljava/lang/String;` gives `java.lang.String[]`.
std::string source_name(std::string_view internal_name);

class DumpedClasses {
 public:
  const std::vector<java::Type>& types() const { return types_; }
  /// Null if there is none.
  const DumpedClass* find(Id id) const;
  /// The class of a type's objects; null for an array.
  const DumpedClass* class_of(std::uint32_t type) const { return classes_of_types_[type]; }

  // The rest is for the reader. `input` only serves to say where a fault is.

  void add(DumpedClass&& dumped, const Input& input);
  /// In the dump's order.
  const std::vector<DumpedClass*>& all() const { return in_order_; }
  /// Whether the class or a superclass has not been added.
  bool is_missing(Id id) const;
  const DumpedClass& laid_out(Id id, const Input& input);
  /// The type of a class's own object: that of java.lang.Class, and then its static fields.
  std::uint32_t lay_out_statics(DumpedClass& dumped, const Input& input);
  std::uint32_t reference_array_type(std::string name, const Input& input);
  std::uint32_t data_array_type(BasicType element, const Input& input);

 private:
  void lay_out(DumpedClass& dumped, const Input& input);
  std::uint32_t add_type(java::Type type, const DumpedClass* owner, const Input& input);
  std::uint32_t shared_type(java::Type type, const DumpedClass* owner, const Input& input);

  std::unordered_map<Id, DumpedClass> by_id_;
  std::vector<DumpedClass*> in_order_;
  Id class_class_ = 0;
  std::vector<java::Type> types_;
  std::vector<const DumpedClass*> classes_of_types_;
  std::map<java::Type, std::uint32_t> shared_types_;
};

}  // namespace gclab::hprof
