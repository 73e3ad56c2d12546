#include "tests/package/user.hpp"

namespace gclab::package_tests {
namespace {

/// CMake reads a compiler's version from its macros, so a new compiler can pose as an old one.
class Compilers : public User {
 protected:
  static inline const std::string gcc_11 = "CXX=g++ CXXFLAGS='-U__GNUC__ -D__GNUC__=11' ";
  static inline const std::string clang_18 =
      "CXX=clang++-19 CXXFLAGS='-U__clang_major__ -D__clang_major__=18' ";

  void expect_refused(const std::string& command, const std::string& compiler) const {
    const ProcessResult result = attempt(command);
    EXPECT_FALSE(result.succeeded());
    EXPECT_THAT(result.output, HasSubstr("needs GCC 12 or later, or Clang 19 or later"));
    EXPECT_THAT(result.output, HasSubstr(compiler));
  }
};

TEST_F(Compilers, AnOldOneIsRefusedByName) {
  expect_refused(gcc_11 + "cmake -B gcc -S " + source_folder, "g++ is GCC 11.");
  expect_refused(clang_18 + "cmake -B clang -S " + source_folder, "clang++-19 is Clang 18.");
}

TEST_F(Compilers, AnOldOneIsRefusedInAnOutsideProject) {
  install_and_move();
  run("gclab new collector mine mine");
  expect_refused(gcc_11 + "cmake -B build -S mine", "g++ is GCC 11.");
}

TEST_F(Compilers, AWarningIsAnErrorOnlyOnRequest) {
  const std::string configure = "cmake -B build -DGCLAB_TESTS=OFF -S " + source_folder;
  run(configure + "; grep -q -e -Wall build/compile_commands.json");
  EXPECT_EQ(attempt("grep -c -e -Werror build/compile_commands.json").output, "0\n");
  run(configure + " -DGCLAB_WERROR=ON");
  EXPECT_EQ(attempt("grep -e -Wall build/compile_commands.json | grep -cv -e -Werror").output,
            "0\n");
}

}  // namespace
}  // namespace gclab::package_tests
