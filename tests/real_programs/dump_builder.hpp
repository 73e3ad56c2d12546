#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace gclab {

/// Writes an HPROF file as HotSpot would.
class DumpBuilder {
 public:
  using Id = std::uint64_t;
  enum Basic : std::uint8_t { object = 2, boolean = 4, int16 = 9, int32 = 10, int64 = 11 };
  struct Member {
    std::string name;
    Basic type = object;
    Id value = 0;
  };
  static constexpr Id object_class = 0x10, class_class = 0x20, array_class = 0x30;
  static constexpr Id reference_class = 0x40, weak_class = 0x50, soft_class = 0x60;

  explicit DumpBuilder(int id_size = 8) : id_size_(id_size) {
    add_class(object_class, "java/lang/Object", 0);
    add_class(class_class, "java/lang/Class", object_class, {{"classLoader"}});
    add_class(array_class, "[Ljava/lang/Object;", object_class);
    add_class(reference_class, "java/lang/ref/Reference", object_class, {{"referent"}, {"queue"}});
    add_class(weak_class, "java/lang/ref/WeakReference", reference_class);
    add_class(soft_class, "java/lang/ref/SoftReference", reference_class);
  }

  std::string id(Id value) const { return number(value, id_size_); }
  static std::string number(std::uint64_t value, int size) {
    std::string bytes;
    while (size-- > 0) bytes += static_cast<char>(value >> 8 * size);
    return bytes;
  }

  /// Its statics are references.
  void add_class(Id self, const std::string& name, Id superclass,
                 const std::vector<Member>& fields = {}, const std::vector<Member>& statics = {}) {
    const std::string name_id = symbol(name);
    names_ += record(0x02, serial + id(self) + serial + name_id);
    heap_ += '\x20' + id(self) + serial + id(superclass) + std::string(5 * id_size_ + 4 + 2, '\0');
    heap_ += number(statics.size(), 2);
    for (const Member& each : statics) heap_ += symbol(each.name) + '\x02' + id(each.value);
    heap_ += number(fields.size(), 2);
    for (const Member& each : fields) heap_ += symbol(each.name) + static_cast<char>(each.type);
  }
  void add_instance(Id self, Id type, const std::string& fields = {}) {
    heap_ += '\x21' + id(self) + serial + id(type) + number(fields.size(), 4) + fields;
  }
  void add_array(Id self, const std::vector<Id>& elements) {
    heap_ += '\x22' + id(self) + serial + number(elements.size(), 4) + id(array_class);
    for (const Id element : elements) heap_ += id(element);
  }
  void add_longs(Id self, std::uint32_t length) {
    heap_ += '\x23' + id(self) + serial + number(length, 4) + static_cast<char>(int64);
    heap_.append(length * 8UL, '\0');
  }
  void add_frame_root(Id target) { heap_ += '\x03' + id(target) + serial + serial; }
  void add_jni_global(Id target) { heap_ += '\x01' + id(target) + id(1); }
  void add_monitor(Id target) { heap_ += '\x07' + id(target); }
  void add_thread(Id target) { heap_ += '\x08' + id(target) + serial + serial; }

  /// JDK 8 may write the heap as one record, with no end mark.
  std::string bytes(bool in_segments = true) const {
    return std::string{"JAVA PROFILE 1.0.2"} + '\0' + number(id_size_, 4) + number(0, 8) + names_ +
           (in_segments ? record(0x1c, heap_) + record(0x2c, "") : record(0x0c, heap_));
  }

 private:
  static inline const std::string serial = number(0, 4);

  static std::string record(char tag, const std::string& body) {
    return tag + serial + number(body.size(), 4) + body;
  }
  std::string symbol(const std::string& text) {
    names_ += record(0x01, id(--last_symbol_) + text);
    return id(last_symbol_);
  }

  int id_size_;
  Id last_symbol_ = 0x7000;
  std::string names_, heap_;
};

}  // namespace gclab
