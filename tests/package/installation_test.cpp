#include "tests/package/user.hpp"

namespace gclab::package_tests {
namespace {

class Installation : public User {};

TEST_F(Installation, FindsItsSuitesAndLessonsAfterAMove) {
  install_and_move();
  run("cd 'moved here/share/gclab'; echo 'gc' > lessons/mine.heap; cp suites/{quick,mine}.toml");
  run("gclab play mine; gclab play cycle; gclab bench mine --dry-run");
  EXPECT_THAT(run("gclab bench suites/quick.toml --dry-run"),
              HasSubstr("moved here/share/gclab/suites/quick.toml"));
  EXPECT_THAT(run("zcat 'moved here/share/man/man1/gclab.1.gz'"), HasSubstr("gclab bench"));
}

TEST_F(Installation, HoldsNoPathOfTheCheckoutOrTheBuild) {
  if (GCLAB_IS_RELEASE == 0) GTEST_SKIP() << "a debugger needs those paths";
  install_and_move();
  const ProcessResult found =
      attempt("grep -RlwF -e " + source_folder + " -e " + build_folder + " 'moved here'");
  EXPECT_EQ(found.output, "");
  EXPECT_EQ(found.exit_code, 1);
}

TEST_F(Installation, AFileOfTheUsersComesBeforeAShippedOneButAFolderDoesNot) {
  write("cycle", "new a\nexpect live a\nexpect live a\nexpect live a\n");
  EXPECT_EQ(run("gclab play cycle"), "3 of 3 expectations held\n");
  run("mkdir quick; gclab bench quick --dry-run");
}

TEST_F(Installation, AMisspeltSuiteGetsTheNearestName) {
  const ProcessResult result = attempt("gclab bench quik --out out");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.output, HasSubstr("did you mean 'quick'?"));
}

TEST_F(Installation, AProgramWithoutItsFilesSaysWhereTheyShouldBe) {
  const ProcessResult result =
      attempt("mkdir bin; cp " + build_folder + "/gclab bin; bin/gclab new collector a a");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.output, HasSubstr(file("share/gclab")));
}

}  // namespace
}  // namespace gclab::package_tests
