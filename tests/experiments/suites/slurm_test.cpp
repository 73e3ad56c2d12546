#include <fmt/format.h>

#include "experiments/results/store.hpp"
#include "tests/experiments/suites/bench_fixture.hpp"

namespace gclab {
namespace {

class SlurmTest : public BenchTest {
 protected:
  void bench_on_new_cluster() const {
    ProcessRequest on_slurm = request({"--slurm"});
    on_slurm.command.insert(on_slurm.command.begin(),
                            GCLAB_SOURCE_DIR "/tests/experiments/suites/with-slurm");
    const ProcessResult result = run_process(on_slurm);
    ASSERT_TRUE(result.succeeded()) << result.failure();
  }

  /// All of a row that is no measurement.
  std::vector<std::string> rows() const {
    std::vector<std::string> rows;
    for (const Invocation& invocation : invocations()) {
      const Configuration& run = invocation.configuration;
      rows.push_back(fmt::format("{} {} {} {} {} {} {} {}", run.workload,
                                 assignments_text(run.parameters), run.collector, run.heap.count,
                                 run.threads, invocation.number, status_name(invocation.status),
                                 invocation.iteration.checksum));
    }
    return rows;
  }

  std::vector<std::string> nodes() const {
    std::vector<std::string> nodes;
    for (const Invocation& invocation : invocations())
      nodes.push_back(invocation.provenance.machine.at("slurm node"));
    return nodes;
  }
};

TEST_F(SlurmTest, ASuiteGivesTheSameRowsAsLocallyAndResumesOnTheSameNodes) {
  write_suite(
      "workloads = 'cycles'\ncollectors = ['epsilon', 'mark-copy']\nheaps = '4M'\ninvocations = 2",
      "[1000, 20000]");
  bench(0);
  const std::vector<std::string> local_rows = rows();
  ASSERT_EQ(local_rows.size(), 8);
  remove_all(out);

  ASSERT_NO_FATAL_FAILURE(bench_on_new_cluster());
  EXPECT_EQ(rows(), local_rows);

  // An idle cluster would give the job to its first node.
  const ResultStore store{out};
  const std::vector<std::string> ids = store.read_manifest().invocations;
  std::vector<Invocation> moved = invocations();
  for (std::size_t index = 0; index < ids.size(); ++index) {
    moved[index].provenance.machine["slurm node"] = "second";
    store.save(ids[index], moved[index]);
  }
  store.discard(ids.back());
  ASSERT_NO_FATAL_FAILURE(bench_on_new_cluster());
  EXPECT_EQ(rows(), local_rows);
  EXPECT_THAT(nodes(), testing::Each("second"));
}

TEST_F(SlurmTest, TasksFindTheProgramsThatTheSuiteNames) {
  write_file_atomically(scratch.path() / "own.scm", "(display 1)");
  write_suite(
      "workloads = 'lisp'\ncollectors = 'immix'\nheaps = '4M'\ninvocations = 1\n"
      "[set.lisp]\nprogram = ['own.scm', 'primes']\nsize = 10");
  ASSERT_NO_FATAL_FAILURE(bench_on_new_cluster());
  EXPECT_THAT(rows(),
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::HasSubstr(" ok "))));
}

}  // namespace
}  // namespace gclab
