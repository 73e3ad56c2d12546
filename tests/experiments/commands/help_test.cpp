#include "tests/experiments/commands/program.hpp"

namespace gclab {
namespace {

using Help = ProgramTest;

TEST_F(Help, TheCommandPrintsWhatTheFlagDoes) {
  EXPECT_THAT(gclab("--help").output, testing::HasSubstr("compare"));
  EXPECT_EQ(gclab("help").output, gclab("--help").output);
  EXPECT_EQ(gclab("help run").output, gclab("run --help").output);
}

TEST_F(Help, ListShowsOnlyWhatIsNamed) {
  const auto listing = json_lines("list Splay immix").at(0);
  ASSERT_EQ(listing.at("collectors").size(), 1U);
  ASSERT_EQ(listing.at("workloads").size(), 1U);
  EXPECT_EQ(listing.at("workloads").at(0).at("name"), "splay");
}

}  // namespace
}  // namespace gclab
