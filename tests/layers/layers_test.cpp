#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace gclab {
namespace {

namespace fs = std::filesystem;

/// What each layer may include besides itself.
const std::map<std::string, std::set<std::string>> layers_below{
    {"safepoint", {}},
    {"runtime", {"safepoint"}},
    {"collectors", {"safepoint", "runtime"}},
    {"workloads", {"safepoint", "runtime"}},
    {"experiments", {"safepoint", "runtime", "collectors", "workloads"}}};

/// A relative path could lead anywhere, so it is forbidden too.
std::vector<std::string> forbidden_includes(const std::string& layer, std::istream&& source) {
  std::vector<std::string> forbidden;
  for (std::string line; std::getline(source, line);) {
    if (!line.starts_with("#include")) continue;
    const std::string path = line.substr(line.find_first_of("\"<") + 1);
    const std::string folder = path.substr(0, path.find('/'));
    const bool ours = layers_below.contains(folder) || folder == "tests";
    const bool upward = ours && folder != layer && !layers_below.at(layer).contains(folder);
    if (upward || path.find("../") != std::string::npos) forbidden.push_back(line);
  }
  return forbidden;
}

TEST(Layers, AnIncludeUpwardOrSidewaysIsCaught) {
  const char* source =
      "#include <vector>\n"
      "#include \"runtime/units.hpp\"\n"
      "#include \"workloads/splay.hpp\"\n"
      "#include \"collectors/epsilon/epsilon.hpp\"\n"
      "#include <experiments/runner/runner.hpp>\n"
      "#include \"../tests/helper.hpp\"\n";
  EXPECT_THAT(forbidden_includes("workloads", std::istringstream{source}),
              testing::ElementsAre(testing::HasSubstr("epsilon"), testing::HasSubstr("runner"),
                                   testing::HasSubstr("helper")));
}

TEST(Layers, IncludeOnlyWhatLiesBelowThem) {
  for (const auto& [layer, below] : layers_below) {
    for (const auto& file : fs::recursive_directory_iterator{fs::path{GCLAB_SOURCE_DIR} / layer}) {
      if (!file.is_regular_file()) continue;
      EXPECT_THAT(forbidden_includes(layer, std::ifstream{file.path()}), testing::IsEmpty())
          << file.path();
    }
  }
}

}  // namespace
}  // namespace gclab
