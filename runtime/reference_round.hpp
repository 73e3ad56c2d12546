#pragma once

#include <deque>

#include "runtime/reference_processor.hpp"

namespace gclab {

/// One collection's decisions about reference objects; reference_processor.hpp has the steps. It
/// works on copies of the listed references, under the addresses from before the trace.
class ReferenceRound {
 public:
  ReferenceRound(ReferenceProcessor& processor, Tracer& tracer)
      : processor_(processor), tracer_(tracer), piece_(tracer.piece_length()) {}

  Steps take(Slot& list);
  /// Also seals the trace, even if there are no references: until then mutators may meet a
  /// condition.
  Steps keep_soft_referents_and_ephemeron_values(bool clear_soft_references);
  Steps clear_unreached(Strength strongest, Strength weakest);
  Steps select_and_trace_finalizable();
  Steps update(RootTable& table);
  Steps write_back();

 private:
  struct Entry {
    ObjectRef reference, referent, value;
    Strength strength;
    bool cleared = false;
  };

  /// Keep `target` once `holder` and `key` are reached.
  struct Condition {
    ObjectRef holder, key, target;
  };

  bool is_reached(ObjectRef object) const { return !object || tracer_.survivor(object); }
  ObjectRef moved(ObjectRef object) const { return object ? tracer_.survivor(object) : object; }
  bool is_mature(ObjectRef survivor) const { return !survivor || tracer_.is_mature(survivor); }
  void keep(ObjectRef object);
  /// What the condition still waits for; null if it is met.
  ObjectRef obstacle(const Condition& condition) const;

  /// Both use up `conditions_`.
  Steps keep_when_met();
  Steps keep_chains();

  void relist(ObjectRef survivor, const Entry& entry);
  void unlist(ObjectRef survivor, const Entry& entry);

  ReferenceProcessor& processor_;
  Tracer& tracer_;
  PieceCounter piece_;
  /// Not vectors, whose growth would be one long piece.
  std::deque<Entry> entries_;
  std::deque<Condition> conditions_;
};

}  // namespace gclab
