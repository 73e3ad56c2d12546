#include "tests/experiments/commands/program.hpp"

namespace gclab {
namespace {

class LowMemoryLimit : public ProgramTest {
 protected:
  static constexpr int step_kib = 2 << 10;

  ProcessResult gclab_within(int kib, const std::string& arguments) const {
    return shell("ulimit -s 8192 -v " + std::to_string(kib) + "; gclab " + arguments);
  }

  /// Below this limit, the system's loader fails, and gclab has no say.
  int least_limit_that_loads() const {
    int kib = 128 << 10;
    while (kib > step_kib && gclab_within(kib - step_kib, "--version").exit_code != 127)
      kib -= step_kib;
    return kib;
  }

  /// Raises the limit until the command succeeds, so that each of its needs fails in turn. Returns
  /// all that it said on the way.
  std::string complaints_of(const std::string& arguments) const {
    std::string complaints;
    for (int kib = least_limit_that_loads(); kib < 1 << 20 && !HasFailure(); kib += step_kib) {
      const ProcessResult result = gclab_within(kib, arguments);
      if (result.succeeded()) return complaints;
      EXPECT_EQ(result.exit_code, 2) << kib << " KiB: " << result.errors;
      EXPECT_THAT(result.errors, testing::HasSubstr("; ulimit -v allows " + std::to_string(kib)));
      complaints += result.errors;
    }
    ADD_FAILURE() << arguments << " never succeeded";
    return complaints;
  }

  static inline const std::string splay = "splay --set size=1000 --set ops=2000 --heap 16M ";
};

TEST_F(LowMemoryLimit, IsNamedWithWhatItRefused) {
  EXPECT_THAT(complaints_of("run " + splay + "--threads 2 --gc-threads 1"),
              testing::AllOf(testing::HasSubstr("cannot reserve a heap of 16 MiB"),
                             testing::HasSubstr("for a thread's shadow stack"),
                             testing::HasSubstr("cannot start a thread")));
}

TEST_F(LowMemoryLimit, EndsAParallelCollection) {
  EXPECT_NE(complaints_of("run " + splay + "--gc-threads 8"), "");
}

TEST_F(LowMemoryLimit, EndsACollectorOnJemalloc) {
  EXPECT_NE(complaints_of("run " + splay + "--collector refcount --gc-threads 1"), "");
}

TEST_F(LowMemoryLimit, IsNoFaultOfAVerifiedCollector) {
  EXPECT_NE(complaints_of("run " + splay + "--collector concurrent-copy --verify"), "");
}

TEST_F(LowMemoryLimit, IsNoCrashOfAnInvocation) {
  EXPECT_NE(complaints_of("compare " + splay + "--collectors immix --json"), "");
}

TEST_F(LowMemoryLimit, EndsAScriptWithThreads) {
  write_file_atomically(file("stop.heap"), "thread t\nrequest-gc\nt poll\nfinish-gc\n");
  EXPECT_NE(complaints_of("play stop.heap --heap 8M"), "");
}

TEST_F(LowMemoryLimit, NeitherFailsNorPassesACheck) {
  // It is enough for scripts, but not for the threads of a stress test.
  const ProcessResult result = gclab_within(300'000, "check --collector immix --threads 64");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.errors, testing::HasSubstr("ulimit -v allows 300000 KiB"));
}

TEST_F(LowMemoryLimit, IsNamedWhenAnAllocationFails) {
  const ProcessResult result = shell("ulimit -v 150000; gclab play /dev/zero");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_EQ(result.errors,
            "gclab: the system has no more memory for this process; ulimit -v allows 150000 KiB of "
            "address space\n");
}

}  // namespace
}  // namespace gclab
