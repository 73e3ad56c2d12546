#include "workloads/snapshot.hpp"

#include <map>
#include <mutex>

#include "runtime/jvm/native.hpp"
#include "workloads/hprof/loader.hpp"
#include "workloads/program_error.hpp"

namespace gclab {
namespace {

/// A process surveys a dump once. The setting's spelling includes the file's digest.
const hprof::Survey& survey_of_dump(const Settings& parameters) {
  static std::mutex mutex;
  static std::map<std::string, hprof::Survey> surveys;
  const std::lock_guard lock{mutex};
  const std::string& name = parameters.choice("dump");
  if (!surveys.contains(name)) surveys.emplace(name, hprof::Survey::of(parameters.path("dump")));
  return surveys.at(name);
}

Bytes snapshot_live_size(const Settings& parameters, int /*threads*/) {
  if (parameters.choice("dump") == Setting::none) return {};
  return survey_of_dump(parameters).peak_size();
}

/// Follows random slots from `object`, and mixes what it meets into `sum`. A walk needs no record
/// of what it has seen, which would be as large as the heap.
std::uint64_t walk_at_random(Native& native, const java::Shapes& shapes, Native::Ref<Object> object,
                             Random& random, std::uint64_t sum) {
  constexpr int steps = 64;
  for (int step = 0; step < steps; ++step) {
    const java::Shape& shape = shapes.of(object.object());
    sum = mix(sum, shape.fingerprint(object.object()));
    const auto slots = static_cast<int>(shape.slots(object.object()));
    if (slots == 0) break;
    const auto next = native.load(object, *shape.slot(object.object(), random.below(slots)));
    if (next) object = next;
  }
  return sum;
}

}  // namespace

struct HeapSnapshot::Loaded {
  const hprof::Survey& survey;
  java::Shapes shapes{survey.types};
  std::vector<GlobalRoot<Object>> roots;
};

WorkloadInfo HeapSnapshot::info() {
  return {"snapshot",
          "Builds the heap of a Java heap dump, and collects it",
          {Setting::required_file("dump", 128_GiB, "An HPROF file, plain or gzip"),
           Setting::integer("collections", 5, 0, 1'000'000, "Full collections")},
          snapshot_live_size};
}

HeapSnapshot::HeapSnapshot(const Settings& parameters, int /*threads*/)
    : collections_(parameters.integer("collections")) {
  blaming_the_program([&] {
    if (parameters.choice("dump") == Setting::none) {
      throw InputError{"snapshot needs --set dump=FILE; 'jcmd PID GC.heap_dump FILE' makes one"};
    }
    loaded_ = std::make_unique<Loaded>(Loaded{survey_of_dump(parameters)});
  });
}

HeapSnapshot::~HeapSnapshot() = default;

void HeapSnapshot::set_up(CheckedMutator& mutator) {
  blaming_the_program(
      [&] { loaded_->roots = hprof::load(mutator, loaded_->survey, loaded_->shapes); });
  // The index and the dump's garbage go now, so that the timed collections are alike.
  mutator.collect();
}

std::uint64_t HeapSnapshot::run(Thread& thread, Worker& worker) {
  if (worker.index != 0) return 0;
  for (int collection = 0; collection < collections_; ++collection) thread.collect();
  Native native{thread};
  std::uint64_t sum = 0;
  for (const GlobalRoot<Object>& root : loaded_->roots) {
    sum = walk_at_random(native, loaded_->shapes, root.get(native), worker.random, sum);
  }
  worker.kept = std::move(loaded_->roots);
  return sum;
}

}  // namespace gclab
