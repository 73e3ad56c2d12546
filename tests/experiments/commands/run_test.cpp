#include "tests/experiments/commands/program.hpp"

namespace gclab {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using ListCommand = ProgramTest;
using RunCommand = ProgramTest;

TEST_F(ListCommand, ShowsPeopleEverySettingThatItShowsPrograms) {
  const nlohmann::json listing = json_lines("list").at(0);
  const std::string text = gclab("list").output;
  for (const auto& [kind, settings] :
       {std::pair{"collectors", "options"}, {"workloads", "parameters"}}) {
    ASSERT_FALSE(listing.at(kind).empty());
    for (const auto& entry : listing.at(kind)) {
      EXPECT_THAT(text, HasSubstr(entry.at("name").get<std::string>()));
      for (const auto& setting : entry.at(settings)) {
        EXPECT_THAT(text, HasSubstr(setting.at("name").get<std::string>() + '=' +
                                    setting.at("default").get<std::string>()));
      }
    }
  }
}

TEST_F(RunCommand, HasHelp) {
  const ProcessResult result = gclab("run --help");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.output, HasSubstr("--gc-log-format"));
}

TEST_F(RunCommand, PrintsAJsonLineForEachIteration) {
  const auto lines = json_lines("run " + small_workload + " --iterations 2");
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_THAT(lines[0].at("checksum").get<std::string>(), testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_EQ(lines[0].at("checksum"), lines[1].at("checksum"));
  for (const char* field : {"wall_s", "cpu_s", "pauses", "pause_total_s", "pause_max_s",
                            "allocated_bytes", "peak_heap_bytes", "peak_rss_bytes"}) {
    EXPECT_GT(lines[1].at(field).get<double>(), 0) << field;
  }
  for (const char* field : {"stall_total_s", "stall_max_s", "safepoint_max_s", "leaked_bytes",
                            "leaked_at_exit_bytes"}) {
    EXPECT_TRUE(lines[1].at(field).is_number()) << field;
  }
  EXPECT_FALSE(lines[1].contains("latency_ms"));
}

TEST_F(RunCommand, ReportsTheLatencyOfRequests) {
  const auto latency =
      json_lines("run server --set entries=1000 --set requests=2000").at(0).at("latency_ms");
  EXPECT_LE(latency.at("p50"), latency.at("p99"));
  EXPECT_LE(latency.at("p99"), latency.at("p99.9"));
  EXPECT_LE(latency.at("p99.9"), latency.at("max"));
}

TEST_F(RunCommand, GivesATinyWorkloadARoomyGenerationalHeapByDefault) {
  const auto line = json_lines("run " + small_workload).at(0);
  EXPECT_EQ(line.at("collector"), "generational");
  EXPECT_EQ(line.at("heap_bytes"), (16_MiB).count);
}

TEST_F(RunCommand, ScalesAMultipleWithTheLiveSizeOfAllThreads) {
  const std::string run =
      "run message-buffer --set window=5000 --set ops=5000 --heap 2x --threads ";
  const double one = json_lines(run + "1").at(0).at("heap_bytes");
  const double two = json_lines(run + "2").at(0).at("heap_bytes");
  EXPECT_NEAR(two / one, 2, 0.01);
}

TEST_F(RunCommand, TakesNamesInAnyCaseAndFlagsInAnyOrder) {
  const auto line = json_lines("run --set OPS=10 Cycles --collector=Mark-Copy --heap 8m").at(0);
  EXPECT_EQ(line.at("workload"), "cycles");
  EXPECT_EQ(line.at("collector"), "mark-copy");
  EXPECT_EQ(line.at("parameters").at("ops"), "10");
}

TEST_F(RunCommand, SummarisesForPeopleAndKeepsProgressOutOfPipes) {
  const std::string run = "run " + small_workload + " --threads 2";
  const ProcessResult result = gclab(run);
  EXPECT_THAT(result.output, HasSubstr(json_lines(run).at(0).at("checksum").get<std::string>()));
  EXPECT_THAT(result.output, ContainsRegex("pauses +[0-9]+ young"));
  EXPECT_EQ(result.errors, "");
}

TEST_F(RunCommand, SummarisesWhomTheStopsWaitedFor) {
  // Two short threads may never overlap, but this one stays running until a stop asks for it.
  EXPECT_THAT(gclab("run server --set entries=100 --set requests=10 --set stall-ms=1").output,
              ContainsRegex("time to safepoint +awaited[^\n]*\n *stall +1 "));
}

TEST_F(RunCommand, ExitsWithThreeWhenTheHeapIsTooSmall) {
  for (const auto& collector : collectors()) {
    const std::string run =
        "run splay --heap 4M --iterations 3 --collector " + collector.at("name").get<std::string>();
    const ProcessResult result = gclab(run);
    EXPECT_EQ(result.exit_code, 3) << run;
    EXPECT_THAT(result.errors, ContainsRegex("asked for .* in a heap of 4 MiB: .* live")) << run;
    const auto lines = json_lines(run, 3);
    ASSERT_EQ(lines.size(), 1U) << run;
    EXPECT_EQ(lines[0].at("status"), "oom");
  }
}

TEST_F(RunCommand, MeasuresLeakedRingsToTheByte) {
  for (const auto& collector : collectors()) {
    if (collector.at("traits").at("reclaims") == false) continue;
    const std::string run =
        "run cycles --heap 16M --set slots=1000 --set length=8 --set ops=10000"
        " --collector " +
        collector.at("name").get<std::string>();
    const int rings = collector.at("traits").at("reclaims_cycles") == true ? 0 : 1'280'000;
    EXPECT_EQ(json_lines(run + " --set cyclic=100").at(0).at("leaked_bytes"), rings) << run;
    EXPECT_EQ(json_lines(run + " --set cyclic=0").at(0).at("leaked_bytes"), 0) << run;
  }
}

}  // namespace
}  // namespace gclab
