#include "collectors/parts/concurrent/concurrent_trace.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "safepoint/delicate_point.hpp"

namespace gclab {

ObjectRef ConcurrentTrace::Shader::shade(ObjectRef object) {
  if (const ObjectRef known = trace_.survivor(object)) return known;
  if (!marker_) marker_ = trace_.marking_->make_marker(trace_.overflow_);
  delicate_point();
  const ObjectRef now = marker_->mark(object);
  shaded_.push_back(object);
  if (shaded_.size() >= trace_.piece_length()) flush();
  return now;
}

void ConcurrentTrace::Shader::flush() {
  if (shaded_.empty()) return;
  const std::lock_guard lock{trace_.mutex_};
  for (const ObjectRef object : shaded_) trace_.shaded_.push(object);
  shaded_.clear();
  trace_.publish();
}

void ConcurrentTrace::publish() {
  has_spare_work_ = !ready_.empty() || !packets_.empty() || !overflow_.empty() || !shaded_.empty();
  has_work_ = has_spare_work_ || borrowed_ != 0;
}

std::unique_ptr<Marker> ConcurrentTrace::take_marker() {
  if (ready_.empty() && idle_.empty()) idle_.push_back(marking_->make_marker(overflow_));
  auto& shelf = ready_.empty() ? idle_ : ready_;
  std::unique_ptr<Marker> marker = std::move(shelf.back());
  shelf.pop_back();
  marker->notes_reached = notes_reached_;
  ++borrowed_;
  return marker;
}

void ConcurrentTrace::bring_back(std::unique_ptr<Marker> marker) {
  // Also leaves a packet for a thread that comes while this marker is borrowed again.
  std::optional<Packet> packet = has_spare_work_ ? std::nullopt : marker->split();

  const std::lock_guard lock{mutex_};
  if (packet) packets_.push_back(std::move(*packet));
  for (const ObjectRef object : marker->reached) reached_.push(object);
  marker->reached.clear();
  (marker->is_idle() ? idle_ : ready_).push_back(std::move(marker));
  --borrowed_;
  publish();
}

bool ConcurrentTrace::do_piece() {
  if (!has_spare_work_) return false;
  std::unique_lock lock{mutex_};
  if (!has_spare_work_) return false;
  std::unique_ptr<Marker> marker = take_marker();
  Packet packet;
  if (marker->is_idle() && !packets_.empty()) {
    packet = std::move(packets_.back());
    packets_.pop_back();
  } else if (marker->is_idle()) {
    packet = overflow_.take();
  }
  const std::vector<ObjectRef> shaded = shaded_.pop_some(piece_length());
  publish();
  lock.unlock();

  delicate_point();
  marker->accept(packet);
  scan_shaded(*marker, shaded);
  marker->scan_some(cycles_.piece_length(slots_in_piece));
  bring_back(std::move(marker));
  return true;
}

void ConcurrentTrace::scan_shaded(Marker& marker, const std::vector<ObjectRef>& shaded) const {
  if (shaded.empty()) return;
  for (const ObjectRef object : shaded) __builtin_prefetch(object.as<Object>());
  Packet packet;
  for (const ObjectRef object : shaded) {
    const ObjectRef now = survivor(object);
    if (now.layout().has_references) packet.objects.push_back(now);
    if (marker.notes_reached) marker.reached.push_back(object);
  }
  marker.accept(packet);
}

void ConcurrentTrace::reach(std::span<Slot> slots) {
  std::unique_lock lock{mutex_};
  std::unique_ptr<Marker> marker = take_marker();
  lock.unlock();
  marker->reach(slots);
  bring_back(std::move(marker));
}

Steps ConcurrentTrace::closing(const Observer* on_reached) {
  {
    const std::lock_guard lock{mutex_};
    notes_reached_ = on_reached != nullptr;
    if (!notes_reached_) reached_.clear();
  }
  if (has_work_) co_yield *this;
  if (on_reached == nullptr) co_return;
  WorkList reached;
  {
    const std::lock_guard lock{mutex_};
    reached.swap(reached_);
  }
  PieceCounter piece{piece_length()};
  while (const ObjectRef object = reached.pop()) {
    (*on_reached)(object);
    if (piece.is_over()) co_yield Need::nothing;
  }
}

Steps ConcurrentTrace::try_to_seal() {
  co_yield Need::stop;
  if (has_work_ || !reached_.empty()) {
    ++failed_seals_;
    co_return;
  }
  is_sealed_ = true;
  idle_.clear();
  marking_->seal();
}

}  // namespace gclab
