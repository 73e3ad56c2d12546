// gclab's own collectors run in a second copy of this program. It reads an invocation from its
// standard input, and writes it back with the iteration filled in.

#include <sys/prctl.h>
#include <unistd.h>

#include "experiments/peers/invoke.hpp"
#include "experiments/peers/launcher.hpp"
#include "experiments/process/descriptor.hpp"
#include "experiments/results/codec.hpp"
#include "experiments/runner/runner.hpp"
#include "runtime/errors.hpp"

namespace gclab {
namespace {

class OwnLauncher : public Launcher {
 public:
  std::vector<CollectorInfo> collectors() const override { return all_collectors(); }

  Peer identify(const Configuration& /*configuration*/) const override { return {}; }

  ProcessRequest request(const Invocation& invocation) const override {
    // This name stays with the running program even if a rebuild replaces its file.
    return {.command = {"/proc/self/exe", invocation_command},
            .input = encode_invocation(invocation)};
  }

  std::optional<Iteration> read(const ProcessResult& result) const override {
    constexpr int bad_input = 2;
    constexpr std::string_view prefix = "gclab: ";
    if (result.exit_code == bad_input && result.errors.starts_with(prefix)) {
      const std::string message = result.errors.substr(prefix.size());
      throw InputError{message.substr(0, message.rfind('\n'))};
    }
    if (!result.succeeded() || result.output.empty()) return std::nullopt;
    return decode_invocation(result.output).iteration;
  }
};

}  // namespace

const Launcher& own_launcher() {
  static const OwnLauncher launcher;
  return launcher;
}

void serve_invocation() {
  prctl(PR_SET_NAME, "gclab");  // Or `top` would show "exe".
  // What a collector prints for debugging must not end up in the answer.
  const Descriptor answer{dup(STDOUT_FILENO), "standard output"};
  dup2(STDERR_FILENO, STDOUT_FILENO);

  Invocation invocation =
      decode_invocation(Descriptor{dup(STDIN_FILENO), "standard input"}.read_all());
  for (int done = 0; done <= invocation.warmup && invocation.iteration.status == Status::ok;
       ++done) {
    invocation.iteration = run_iteration(invocation.configuration);
  }
  if (invocation.counted && invocation.iteration.status == Status::ok) {
    invocation.iteration.timeline.counters =
        run_iteration(invocation.configuration, {.count = true}).timeline.counters;
  }
  answer.write(encode_invocation(invocation));
}

}  // namespace gclab
