// Standard streams that are full or closed, and input that never ends.

#include "tests/experiments/commands/program.hpp"

namespace gclab {
namespace {

class Streams : public ProgramTest {
 protected:
  void expect_failure(const std::string& commands, int exit_code,
                      const std::string& message) const {
    const ProcessResult result = shell(commands);
    EXPECT_EQ(result.exit_code, exit_code) << commands;
    EXPECT_THAT(result.errors, testing::HasSubstr(message)) << commands;
  }

  static inline const std::string run = "gclab run " + small_workload;
};

TEST_F(Streams, AMessageThatIsLostChangesNoExitCode) {
  write_file_atomically(file("fails.heap"), "new a\nexpect dead a\nexpect live a\n");
  const std::string exhaust_heap = run + " --collector epsilon --heap 1M";
  for (const std::string errors : {" 2>/dev/full", " 2>&-"}) {
    EXPECT_EQ(shell("gclab rnu" + errors).exit_code, 2);
    EXPECT_EQ(shell(exhaust_heap + errors).exit_code, 3);
    EXPECT_EQ(shell("gclab play lessons/cycle.heap" + errors).exit_code, 0);  // It has a note.
    const ProcessResult played = shell("gclab play fails.heap" + errors);
    EXPECT_EQ(played.exit_code, 1);
    EXPECT_EQ(played.output, "1 of 2 expectations held\n");
  }
}

TEST_F(Streams, OutputThatIsLostIsAFailureWithItsCause) {
  const std::string lost = "gclab: cannot write to standard output: ";
  for (const std::string& command :
       std::vector<std::string>{"gclab --version", "gclab --help", "gclab list", "gclab man", run,
                                "gclab play cycle", "gclab bench quick --dry-run"}) {
    expect_failure(command + " >/dev/full", 1, lost + "No space left on device");
    expect_failure(command + " >&-", 1, lost + "Bad file descriptor");
  }
}

TEST_F(Streams, NoFileTakesThePlaceOfAClosedStream) {
  write_file_atomically(file("asks.heap"), "new apple\nwhy apple\nexpect dead apple\ngc\n");
  for (const std::string closed : {">&-", "2>&-", "<&- >&- 2>&-"}) {
    EXPECT_EQ(shell("gclab play asks.heap --gc-log gc.log " + closed).exit_code, 1) << closed;
    EXPECT_THAT(read_file(file("gc.log")), testing::Not(testing::HasSubstr("apple"))) << closed;
  }
}

TEST_F(Streams, AChildGetsItsStreamsWhenTheParentHasNone) {
  const ProcessResult result =
      shell("gclab compare " + small_workload + " --collectors immix --json <&- 2>&-");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.output, testing::HasSubstr(R"("status":"ok")"));
}

TEST_F(Streams, AScriptThatCannotBeReadDoesNotPassAsAnEmptyOne) {
  expect_failure("gclab play <&-", 2, "cannot read standard input: Bad file descriptor");
  expect_failure("gclab play <.", 2, "cannot read standard input: Is a directory");
}

TEST_F(Streams, AScriptMayComeThroughAPipe) {
  EXPECT_EQ(shell("gclab play <(printf 'new a\\nexpect live a')").output,
            "1 of 1 expectation held\n");
}

TEST_F(Streams, InputWithoutAnEndIsRefused) {
  // Should a reader have no bound, this keeps it from taking the machine's memory.
  const std::string gclab = "ulimit -v 2000000; gclab ";
  expect_failure(gclab + "play /dev/zero", 2, "/dev/zero is larger than a script may be, 256 MiB");
  expect_failure(gclab + "play </dev/zero", 2, "a line of standard input is longer than 16 MiB");
  expect_failure(gclab + "bench /dev/zero", 2, "/dev/zero is larger than a suite may be, 1 MiB");
  expect_failure(gclab + "report /dev/zero --out out", 2, "line 1 is longer than 1 MiB");
  expect_failure(gclab + "run lisp --set program=/dev/zero", 2, "not a regular file");
}

TEST_F(Streams, AResultThatIsNoRegularFileIsRefused) {
  const std::string copy = "rm -rf results; cp -r '" GCLAB_SOURCE_DIR
                           "/tests/experiments/results/fixtures/format-1' results;"
                           "result=$(ls results/invocations/* | head -1); rm $result; ";
  for (const std::string make : {"ln -s /dev/zero", "mkfifo"}) {
    expect_failure(copy + make + " $result; ulimit -v 2000000; gclab report results --out out", 1,
                   ".cbor, which is no regular file");
  }
}

}  // namespace
}  // namespace gclab
