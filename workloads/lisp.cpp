#include "workloads/lisp.hpp"

#include "workloads/lisp/compiler.hpp"
#include "workloads/lisp/sources.hpp"

namespace gclab {
namespace {

constexpr Bytes largest_lisp_program = 4_MiB;

bool runs_default_program(const Settings& parameters) { return parameters.is_built_in("program"); }

Bytes lisp_live_size(const Settings& parameters, int threads) {
  using namespace lisp;
  // Three times this holds the deepest recursion, even in half of the heap.
  constexpr Bytes assumed = 64_MiB;
  if (!runs_default_program(parameters)) return assumed * threads;

  // In default.scm, an account is an environment of five elements, three closures and a history.
  constexpr Bytes library = 20_KiB;
  constexpr Bytes history = (size_of<Pair> + size_of<Integer>)*8;
  constexpr Bytes account = array_size_of<Field<Object>>(5) + size_of<Closure> * 3 + history;
  const int size = parameters.integer("size");
  return (library + array_size_of<Field<Object>>(size) + account * size) * threads;
}

std::shared_ptr<const lisp::Code> compile_lisp_program(const Settings& parameters) {
  if (runs_default_program(parameters)) return lisp::compile(lisp::default_source, "default.scm");
  const auto [path, text] = parameters.file("program");
  return lisp::compile(text, path);
}

}  // namespace

WorkloadInfo Lisp::info() {
  return {"lisp",
          "A Scheme interpreter runs your program, or one whose closures form cycles",
          {Setting::file("program", largest_lisp_program, "The Scheme source"),
           Setting::integer("size", 100'000, 1, max_count,
                            "What (workload-size) gives; accounts in the built-in program")},
          lisp_live_size,
          runs_default_program};
}

Lisp::Lisp(const Settings& parameters, int /*threads*/)
    : code_(compile_lisp_program(parameters)), size_(parameters.integer("size")) {}

}  // namespace gclab
