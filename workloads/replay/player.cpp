#include "workloads/replay/player.hpp"

#include "runtime/jvm/native.hpp"
#include "runtime/jvm/references.hpp"

namespace gclab::replay {

ObjectRef play_rare_event(Thread& thread, Stage& stage, Lane& lane, const recording::Event& event,
                          ObjectRef object, ObjectRef other) {
  using recording::Op;
  Native native{thread};
  switch (event.op) {
    case Op::allocate_reference:
      return java::make_reference(thread, stage.shapes[event.index], other);
    case Op::clear:
      if (!object || stage.shapes.of(object).kind < java::Kind::soft_reference) {
        refuse_event("clears what is no reference");
      }
      clear_reference(thread, Native::Ref<Reference>{object});
      return object;
    case Op::publish:
      stage.globals[event.index].set(thread, Native::Ref<Object>{object});
      return object;
    case Op::fetch:
      return stage.globals[event.index].get(native).object();
    case Op::await:
      stage.lanes[event.index].await_marks(thread, event.count);
      return {};
    default:
      invariant(event.op == Op::thread, "the dealer keeps all other events to itself");
      lane.pass_mark();
      return {};
  }
}

}  // namespace gclab::replay
