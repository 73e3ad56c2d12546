#include "workloads/hprof/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace gclab::hprof {
namespace {

enum class RecordTag : std::uint8_t {
  string = 0x01,
  class_name = 0x02,
  whole_heap = 0x0c,
  heap_segment = 0x1c,
  heap_end = 0x2c
};

enum class HeapTag : std::uint8_t {
  jni_global = 0x01,
  jni_local = 0x02,
  java_frame = 0x03,
  native_stack = 0x04,
  sticky_class = 0x05,
  thread_block = 0x06,
  monitor = 0x07,
  thread = 0x08,
  class_dump = 0x20,
  instance = 0x21,
  reference_array = 0x22,
  data_array = 0x23,
  unknown_root = 0xff
};

/// The size of the numbers of threads, frames and stack traces, none of which matter here.
constexpr std::uint32_t serial_size = 4;

/// All of the JVM's symbols, side by side, since there are hundreds of thousands.
class SymbolTable {
 public:
  /// The longest that a class file can hold.
  static constexpr std::size_t longest = 0xffff;

  void add(Id id, std::string_view text) {
    symbols_.push_back({id, texts_.size(), text.size()});
    texts_ += text;
  }

  std::string_view find(Id id, const Input& input) {
    if (sorted_ < symbols_.size()) {
      const auto rest = symbols_.begin() + static_cast<std::ptrdiff_t>(sorted_);
      std::ranges::sort(rest, symbols_.end(), {}, &Symbol::id);
      std::ranges::inplace_merge(symbols_, rest, {}, &Symbol::id);
      sorted_ = symbols_.size();
    }
    const auto found = std::ranges::lower_bound(symbols_, id, {}, &Symbol::id);
    if (found == symbols_.end() || found->id != id) {
      input.fail(fmt::format("there is no name {:#x}", id));
    }
    return std::string_view{texts_}.substr(found->offset, found->length);
  }

 private:
  struct Symbol {
    Id id;
    std::uint64_t offset : 48, length : 16;
  };

  std::vector<Symbol> symbols_;
  std::size_t sorted_ = 0;
  std::string texts_;
};

class DumpReader {
 public:
  DumpReader(const std::string& path, Visitor& visitor)
      : path_(path), input_(path), visitor_(visitor) {}

  DumpedClasses read() && {
    read_file();
    for (DumpedClass* dumped : classes_.all()) visit_class_object(*dumped);
    return std::move(classes_);
  }

 private:
  void read_file() {
    read_header();
    while (!input_.is_at_end()) read_record();
    input_.require(is_whole_, "the dump is truncated, or has no heap");
  }

  /// HotSpot writes all classes first, but JDK 8's hprof agent mixes them with the objects.
  void read_classes_ahead() {
    struct : Visitor {
      void on_object(const DumpedObject& /*object*/) override {}
    } nobody;
    DumpReader ahead{path_, nobody};
    ahead.skips_instances_ = true;
    ahead.read_file();
    for (DumpedClass* dumped : ahead.classes_.all()) {
      if (classes_.find(dumped->id) == nullptr) classes_.add(std::move(*dumped), input_);
    }
    has_all_classes_ = true;
  }

  void read_header() {
    for (const char letter : std::string_view{"JAVA PROFILE "}) {
      input_.require(input_.take(1).front() == letter, "it is not an HPROF heap dump");
    }
    using namespace std::string_view_literals;
    const std::string_view version = input_.take(6);
    input_.require(version == "1.0.1\0"sv || version == "1.0.2\0"sv,
                   "its version is neither 1.0.1 nor 1.0.2, which HotSpot writes");
    input_.id_size = input_.number(4);
    input_.require(input_.id_size == 4 || input_.id_size == 8, "its ids are not of 4 or 8 bytes");
    input_.skip(8);  // The time.
  }

  void read_record() {
    const RecordTag tag{static_cast<std::uint8_t>(input_.number(1))};
    input_.skip(4);  // The time.
    const std::uint64_t length = input_.number(4);
    record_end_ = input_.offset() + length;
    if (tag == RecordTag::string) {
      const Id id = input_.id();
      const std::uint64_t text_length = length - input_.id_size;
      input_.require(text_length <= SymbolTable::longest, "a name has an impossible length");
      symbols_.add(id, input_.take(text_length));
    } else if (tag == RecordTag::class_name) {
      input_.skip(serial_size);
      const Id id = input_.id();
      input_.skip(serial_size);
      class_names_[id] = input_.id();
    } else if (tag == RecordTag::whole_heap || tag == RecordTag::heap_segment) {
      input_.require(!is_whole_, "a second heap follows the first");
      while (input_.offset() < record_end_) read_heap_record();
      is_whole_ = tag == RecordTag::whole_heap;
    } else if (tag == RecordTag::heap_end) {
      is_whole_ = true;
    }
    require_room(0);
    input_.skip(record_end_ - input_.offset());
  }

  void require_room(std::uint64_t size) const {
    input_.require(input_.offset() + size <= record_end_, "a record runs past its end");
  }

  void read_heap_record() {
    const HeapTag tag{static_cast<std::uint8_t>(input_.number(1))};
    const Id id = input_.id();
    switch (tag) {
      case HeapTag::instance:
        return read_instance(id);
      case HeapTag::reference_array:
        return read_reference_array(id);
      case HeapTag::data_array:
        return read_data_array(id);
      case HeapTag::class_dump:
        return read_class(id);
      case HeapTag::jni_global:
        return read_root(RootKind::jni_global, id, input_.id_size);
      case HeapTag::jni_local:
        return read_root(RootKind::jni_local, id, 2 * serial_size);
      case HeapTag::java_frame:
        return read_root(RootKind::stack, id, 2 * serial_size);
      case HeapTag::native_stack:
        return read_root(RootKind::stack, id, serial_size);
      case HeapTag::thread_block:
        return read_root(RootKind::thread, id, serial_size);
      case HeapTag::thread:
        return read_root(RootKind::thread, id, 2 * serial_size);
      case HeapTag::monitor:
        return read_root(RootKind::monitor, id, 0);
      case HeapTag::unknown_root:
        return read_root(RootKind::vm, id, 0);
      case HeapTag::sticky_class:
        return;
    }
    input_.fail(fmt::format("the heap has a record of unknown kind {:#x}", static_cast<int>(tag)));
  }

  void read_root(RootKind kind, Id id, std::uint32_t rest) {
    input_.skip(rest);
    if (id != 0) visitor_.on_root(kind, id);
  }

  void read_class(Id id) {
    input_.skip(serial_size);
    DumpedClass dumped{id, input_.id(), input_.id(), class_name(id)};
    // Signers, the protection domain, two spare ids, and the size in that JVM.
    input_.skip(4 * input_.id_size + 4);
    for (auto constants = input_.number(2); constants > 0; --constants) {
      input_.skip(2);
      input_.skip(BasicType::read(input_).size_in_dump(input_));
    }
    for (auto statics = input_.number(2); statics > 0; --statics) {
      DumpedField& field = dumped.statics.emplace_back(read_field());
      field.value = input_.number(field.type.size_in_dump(input_));
    }
    for (auto fields = input_.number(2); fields > 0; --fields) {
      dumped.fields.push_back(read_field());
    }
    if (!has_all_classes_) classes_.add(std::move(dumped), input_);
  }

  DumpedField read_field() {
    return {std::string{symbols_.find(input_.id(), input_)}, BasicType::read(input_)};
  }

  std::string class_name(Id id) {
    const auto found = class_names_.find(id);
    if (found == class_names_.end()) input_.fail(fmt::format("class {:#x} has no name", id));
    return source_name(symbols_.find(found->second, input_));
  }

  void read_instance(Id id) {
    input_.skip(serial_size);
    const Id class_id = input_.id();
    const std::uint64_t size = input_.number(4);
    if (skips_instances_) return input_.skip(size);
    const DumpedClass& dumped = class_of_instance(class_id);
    input_.require(size == dumped.record_size, "an object is not of its class's size");
    const std::string_view record = input_.take(dumped.record_size);
    visit_object(id, dumped.type, 0);
    for (const auto& [offset, slot] : dumped.sources) {
      visit_reference(slot, big_endian(record.substr(offset, input_.id_size)));
    }
  }

  const DumpedClass& class_of_instance(Id id) {
    const DumpedClass* const dumped = classes_.find(id);
    if (dumped != nullptr && dumped->layout) return *dumped;
    if (!has_all_classes_ && classes_.is_missing(id)) read_classes_ahead();
    return classes_.laid_out(id, input_);
  }

  void read_reference_array(Id id) {
    const std::uint32_t length = read_array_length();
    const Id class_id = input_.id();
    require_room(std::uint64_t{length} * input_.id_size);
    const auto [entry, is_new] = reference_array_types_.try_emplace(class_id);
    if (is_new) entry->second = classes_.reference_array_type(class_name(class_id), input_);
    visit_object(id, entry->second, length);
    for (std::uint32_t slot = 0; slot < length; ++slot) visit_reference(slot, input_.id());
  }

  void read_data_array(Id id) {
    const std::uint32_t length = read_array_length();
    const BasicType element = BasicType::read(input_);
    const auto [entry, is_new] = data_array_types_.try_emplace(element.code);
    if (is_new) entry->second = classes_.data_array_type(element, input_);
    const std::uint64_t size = std::uint64_t{length} * element.size_in_heap();
    require_room(size);
    input_.skip(size);
    visit_object(id, entry->second, length);
  }

  std::uint32_t read_array_length() {
    input_.skip(serial_size);
    const std::uint64_t length = input_.number(4);
    input_.require(length <= java::longest_array, "an array is too long");
    return length;
  }

  /// Of the fields of java.lang.Class itself, a dump gives only the loader.
  void visit_class_object(DumpedClass& dumped) {
    classes_.laid_out(dumped.id, input_);
    const std::uint32_t type = classes_.lay_out_statics(dumped, input_);
    visit_object(dumped.id, type, 0);
    for (const DumpedField& field : classes_.class_of(type)->fields) {
      if (field.name == "classLoader" && field.slot != no_slot) {
        visit_reference(field.slot, dumped.loader);
      }
    }
    for (const DumpedField& field : dumped.statics) {
      if (field.slot != no_slot) visit_reference(field.slot, field.value);
    }
    visitor_.on_root(RootKind::static_field, dumped.id);
  }

  void visit_object(Id id, std::uint32_t type, std::uint32_t length) {
    input_.require(id != 0, "an object has the id of null");
    visitor_.on_object({id, type, classes_.types()[type], length});
  }

  void visit_reference(std::uint32_t slot, Id target) {
    if (target != 0) visitor_.on_reference(slot, target);
  }

  const std::string& path_;
  Input input_;
  Visitor& visitor_;
  SymbolTable symbols_;
  std::unordered_map<Id, Id> class_names_;
  DumpedClasses classes_;
  std::unordered_map<Id, std::uint32_t> reference_array_types_;
  std::map<std::uint8_t, std::uint32_t> data_array_types_;
  std::uint64_t record_end_ = 0;
  bool is_whole_ = false;
  bool skips_instances_ = false, has_all_classes_ = false;
};

}  // namespace

DumpedClasses read_dump(const std::string& path, Visitor& visitor) {
  return DumpReader{path, visitor}.read();
}

}  // namespace gclab::hprof
