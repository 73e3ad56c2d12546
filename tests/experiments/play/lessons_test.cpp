#include <gmock/gmock.h>

#include <filesystem>
#include <regex>
#include <string>
#include <vector>

#include "experiments/play/statement.hpp"
#include "experiments/process/files.hpp"
#include "experiments/process/process.hpp"

namespace gclab::play {
namespace {

const std::filesystem::path source_folder = GCLAB_SOURCE_DIR;

struct Transcript {
  std::string command, output;
};

/// In a `console` block, each line that starts with `$` is a command, and its output follows.
std::vector<Transcript> transcripts_of(const std::string& page) {
  const std::string content = read_file(source_folder / "docs" / page);
  std::vector<Transcript> transcripts;
  bool in_block = false;
  for (std::string_view text = content; !text.empty();) {
    const std::string line{take_line(text)};
    if (line.starts_with("```")) {
      in_block = line == "```console";
    } else if (in_block && line.starts_with("$ ")) {
      transcripts.push_back({line.substr(2)});
    } else if (in_block) {
      transcripts.back().output += line + '\n';
    }
  }
  return transcripts;
}

/// Times differ between runs, and addresses with the size of a collector's tables.
std::string without_accidents(const std::string& output) {
  static const std::regex accident{R"(\d+\.\d+|\d+ ns| *0x[0-9a-f]+| +(?=\n))"};
  return std::regex_replace(output, accident, "");
}

void expect_commands_print_what_is_shown(const std::string& page) {
  const ScratchFolder folder;
  create_directory(folder.path() / "build");
  create_symlink(GCLAB_PROGRAM, folder.path() / "build/gclab");
  create_directory_symlink(source_folder / "lessons", folder.path() / "lessons");
  const std::vector<Transcript> transcripts = transcripts_of(page);
  EXPECT_FALSE(transcripts.empty());
  for (const auto& [command, output] : transcripts) {
    const ProcessResult result =
        run_process({.command = {"sh", "-c", "exec 2>&1; " + command}, .folder = folder.path()});
    EXPECT_EQ(without_accidents(result.output), without_accidents(output)) << command;
  }
}

TEST(Lessons, EachCommandPrintsWhatThePageShows) {
  expect_commands_print_what_is_shown("lessons.md");
}

TEST(Lessons, SoDoesEachCommandOfTheReference) {
  expect_commands_print_what_is_shown("heap-scripts.md");
}

TEST(Lessons, EveryScriptIsPlayedOnThePage) {
  const std::vector<Transcript> transcripts = transcripts_of("lessons.md");
  for (const auto& script : std::filesystem::directory_iterator{source_folder / "lessons"}) {
    const std::string command = "gclab play lessons/" + script.path().filename().string();
    EXPECT_THAT(transcripts, testing::Contains(testing::Field(&Transcript::command,
                                                              testing::HasSubstr(command))));
  }
}

}  // namespace
}  // namespace gclab::play
