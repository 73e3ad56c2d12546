#include "runtime/jvm/classes.hpp"

#include "runtime/jvm/native.hpp"

namespace gclab {
namespace {

Field<RefArray<Object>>& array_of(Class& type, ClassMember member) {
  return member == ClassMember::static_field ? type.statics : type.constants;
}

std::vector<TableSlot>& roots_of(const Class& type, ClassMember member) {
  return (*type.roots)[static_cast<std::size_t>(member)];
}

TableSlot& root_at(const Class& type, ClassMember member, std::uint32_t index) {
  invariant(index < roots_of(type, member).size(), "the class has that static or constant");
  return roots_of(type, member)[index];
}

Native::Ref<RefArray<Object>> array_with(Native& native, Native::Ref<Class> type,
                                         ClassMember member, std::uint32_t index) {
  const auto array = native.load(type, array_of(*type, member));
  invariant(array && index < array->length, "the class has that static or constant");
  return array;
}

}  // namespace

Classes::Classes(Thread& thread) : system_loader_(thread, thread.heap().roots(RootKind::vm)) {}

std::string Classes::key_of(const Loader& loader, const std::string& name) {
  return std::to_string(loader.id) + ':' + name;
}

ObjectRef Classes::make_system_loader(Thread& thread) {
  Thread::expire_refs();
  if (const ObjectRef loader = system_loader_.raw().load()) return loader;
  return system_loader_.set_once(thread, Native{thread}.make<Loader>().object());
}

ObjectRef Classes::make_custom_loader(Thread& thread) {
  const auto loader = Native{thread}.make<Loader>();
  loader->id = ++loaders_made_;
  return loader.object();
}

ObjectRef Classes::define_class(Thread& thread, ObjectRef loader,
                                const ClassDefinition& definition) {
  Native native{thread};
  const Root owner{native, Native::Ref<Loader>{loader}};
  const Root type{native, native.make<Class>()};
  const std::string key = key_of(*owner, definition.name);
  if (const ObjectRef known = dictionary_.find(thread, key)) return known;

  native.store(type, type->loader, owner);
  if (owner->id == 0) {
    const std::lock_guard lock{system_roots_mutex_};
    type->roots = &system_roots_.emplace_back();
  }
  extend_class(thread, type.object(), ClassMember::static_field, definition.statics);
  extend_class(thread, type.object(), ClassMember::constant, definition.constants);

  const ObjectRef first = dictionary_.intern(thread, key, type.object(), definition.metadata);
  if (first != type.object()) return first;
  for (;;) {
    const auto newest = native.load(owner, owner->classes);
    native.store(type, type->next, newest);
    if (native.compare_and_swap(owner, owner->classes, newest, type.get())) return type.object();
  }
}

void Classes::extend_class(Thread& thread, ObjectRef type, ClassMember member,
                           std::uint32_t count) {
  Native native{thread};
  const Root held{native, Native::Ref<Class>{type}};
  Thread::expire_refs();
  if (held->roots != nullptr) {
    RootTable& table = thread.heap().roots(
        member == ClassMember::static_field ? RootKind::static_field : RootKind::constant);
    std::vector<TableSlot>& roots = roots_of(*held, member);
    while (roots.size() < count) roots.emplace_back(thread, table);
    return;
  }
  const Root shorter{native, native.load(held, array_of(*held, member))};
  const std::uint32_t length = shorter ? shorter->length : 0;
  if (count <= length) return;
  const auto longer = native.make<RefArray<Object>>(count);
  for (std::uint32_t i = 0; i < length; ++i) {
    native.store(longer, (*longer)[i], native.load(shorter, (*shorter)[i]));
  }
  native.store(held, array_of(*held, member), longer);
}

ObjectRef Classes::load_member(Thread& thread, ObjectRef type, ClassMember member,
                               std::uint32_t index) {
  const Native::Ref<Class> typed{type};
  if (typed->roots != nullptr) return root_at(*typed, member, index).raw().load();
  Native native{thread};
  const auto array = array_with(native, typed, member, index);
  return native.load(array, (*array)[index]).object();
}

void Classes::store_member(Thread& thread, ObjectRef type, ClassMember member, std::uint32_t index,
                           ObjectRef value) {
  const Native::Ref<Class> typed{type};
  if (typed->roots != nullptr) return root_at(*typed, member, index).set(thread, value);
  Native native{thread};
  const auto array = array_with(native, typed, member, index);
  native.store(array, (*array)[index], Native::Ref<Object>{value});
}

}  // namespace gclab
