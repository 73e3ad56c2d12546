#include <gmock/gmock.h>

#include <fstream>

#include "tests/experiments/commands/program.hpp"

namespace gclab {
namespace {

class LispCommands : public ProgramTest {
 protected:
  LispCommands() {
    create_directory(file("study"));
    std::ofstream{file("study/hello.scm")} << "(display \"hello\")";
    std::ofstream{file("broken.scm")} << "(display \"so far\")\n(car 1)";
  }

  static inline const std::string hello = " lisp --set program=study/hello.scm";
};

TEST_F(LispCommands, TheOutputIsShownOnceHoweverManyThreadsAndIterationsThereAre) {
  for (const std::string command : {"run", "compare --collectors immix,refcount"}) {
    const ProcessResult result = gclab(command + hello + " --heap 8M --threads 3 --iterations 2");
    EXPECT_THAT(result.output, testing::StartsWith("hello\n\nlisp")) << result.errors;
    EXPECT_EQ(result.output.rfind("hello\n"), 0);
  }
}

TEST_F(LispCommands, WithJsonTheOutputIsAField) {
  EXPECT_EQ(json_lines("run" + hello + " --heap 8M").at(0).at("output"), "hello");
  EXPECT_EQ(json_lines("run lisp --set program=tak --set size=1 --heap 8M").at(0).at("output"),
            "7\n");
}

TEST_F(LispCommands, AnErrorInTheProgramIsBadInputToEveryCommand) {
  for (const std::string command :
       {"run --heap 8M --threads 2", "run --heap 8M --verify", "compare --heap 8M", "minheap"}) {
    const ProcessResult result = gclab(command + " lisp --set program=broken.scm");
    EXPECT_EQ(result.exit_code, 2) << command;
    EXPECT_THAT(result.output, testing::HasSubstr("so far\n"));
    EXPECT_EQ(result.errors, "gclab: broken.scm:2: car: expected a pair, got 1\n");
  }
  EXPECT_THAT(json_lines("run lisp --heap 8M --set program=broken.scm", 2), testing::IsEmpty());
}

TEST_F(LispCommands, AFileThatCannotBeReadIsNamed) {
  std::ofstream{file("large.scm")} << std::string((4 << 20) + 1, ' ');
  for (const auto& [path, cause] :
       {std::pair{"absent.scm", "cannot read 'absent.scm': No such file"},
        {"large.scm", "it is larger than 4M"},
        {"takk", "did you mean 'tak'?"}}) {
    const ProcessResult result = gclab(std::string{"run lisp --set program="} + path);
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.errors, testing::HasSubstr(cause));
  }
}

TEST_F(LispCommands, AnAssumedLiveSizeIsNeverPassedOffAsKnown) {
  EXPECT_THAT(gclab("run" + hello + " --heap 0.1x").errors, testing::HasSubstr("0.1x assumes 64"));
  EXPECT_EQ(gclab("run" + hello + " --heap 8M").errors, "");
  EXPECT_EQ(gclab("run lisp --set size=10").errors, "");
  const nlohmann::json search = json_lines("minheap" + hello).at(0);
  EXPECT_TRUE(search.at("live_bytes").is_null());
  EXPECT_LE(search.at("min_heap_bytes"), 2 << 20);
}

TEST_F(LispCommands, ASuiteFindsItsProgramBesideItselfAndRunsItAgainOnceEdited) {
  std::ofstream{file("study/s.toml")} << "workloads = 'lisp'\ncollectors = 'immix'\nheaps = '8M'\n"
                                         "invocations = 1\n[set.lisp]\nprogram = 'hello.scm'";
  const auto bench = [&](const std::string& suite) {
    return gclab("bench " + suite + " --out results --no-report").output;
  };
  EXPECT_THAT(bench("study/s.toml"), testing::HasSubstr("1 completed"));
  EXPECT_THAT(bench("./study/../study/s.toml"), testing::HasSubstr("1 done, 0 to run"));
  std::ofstream{file("study/hello.scm")} << "(display \"hullo\")";
  EXPECT_THAT(bench("study/s.toml"), testing::HasSubstr("0 done, 1 to run"));
}

TEST_F(LispCommands, AProgramThatIsNotTheRecordedVersionIsRefused) {
  const std::string recorded =
      json_lines("run" + hello + " --heap 8M").at(0).at("parameters").at("program");
  EXPECT_EQ(gclab("run lisp --heap 8M --set program=" + recorded).exit_code, 0);
  std::ofstream{file("study/hello.scm")} << "(display \"hullo\")";
  EXPECT_THAT(gclab("run lisp --set program=" + recorded).errors,
              testing::HasSubstr("study/hello.scm has changed"));
}

}  // namespace
}  // namespace gclab
