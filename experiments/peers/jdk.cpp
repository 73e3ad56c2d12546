#include "experiments/peers/jdk.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "experiments/process/files.hpp"
#include "experiments/process/process.hpp"
#include "runtime/errors.hpp"

namespace gclab {
namespace {

constexpr int oldest_release = 17;

std::filesystem::path path_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path locate_java() {
  const std::filesystem::path home = path_variable("JAVA_HOME");
  if (!home.empty()) {
    if (exists(home / "bin/java")) return canonical(home / "bin/java");
    throw InputError{fmt::format("JAVA_HOME is {}, which has no bin/java", home.string())};
  }
  if (const auto java = find_on_path("java")) return canonical(*java);
  throw InputError{fmt::format(
      "HotSpot needs JDK {} or later: put its java on the path, or set JAVA_HOME", oldest_release)};
}

Jdk find_jdk() {
  Jdk jdk{.java = locate_java()};
  // Its first line is like `openjdk 25.0.1 2025-10-21`.
  std::istringstream answer{run_process({.command = {jdk.java, "--version"}}).output};
  std::string skipped;
  answer >> skipped >> jdk.release;
  std::getline(std::getline(answer, skipped), jdk.version);
  if (jdk.release < oldest_release) {
    throw InputError{fmt::format("{} is not of JDK {} or later; set JAVA_HOME to one that is",
                                 jdk.java.string(), oldest_release)};
  }
  return jdk;
}

std::filesystem::path cache_folder() {
  const std::filesystem::path base = path_variable("XDG_CACHE_HOME");
  return absolute((base.empty() ? path_variable("HOME") / ".cache" : base) / "gclab");
}

void compile_twins(const std::filesystem::path& classes) {
  const std::filesystem::path javac = installed_jdk().java.parent_path() / "javac";
  if (!exists(javac)) {
    throw InputError{javac.string() + " is missing: HotSpot needs a whole JDK, not only a JRE"};
  }
  create_directories(classes.parent_path());
  const ScratchFolder scratch{classes.parent_path()};
  std::vector<std::string> command{javac, "-d", "classes"};
  for (const auto& [name, text] : java_sources()) {
    command.push_back(name + ".java");
    write_file_atomically(scratch.path() / command.back(), text);
  }
  const ProcessResult result = run_process({.command = command, .folder = scratch.path()});
  if (!result.succeeded()) throw std::runtime_error{"javac ended with " + result.failure()};

  // If another run got there first, its classes are as good.
  std::error_code error;
  rename(scratch.path() / "classes", classes, error);
  if (!exists(classes)) throw std::system_error{error, "cannot write " + classes.string()};
}

}  // namespace

const Jdk& installed_jdk() {
  static const Jdk jdk = find_jdk();
  return jdk;
}

const std::filesystem::path& compiled_twins() {
  static const std::filesystem::path classes = [] {
    std::string inputs = installed_jdk().version;
    for (const auto& [name, text] : java_sources()) inputs += text;
    auto folder = cache_folder() / fmt::format("twins-{:x}", std::hash<std::string>{}(inputs));
    if (!exists(folder)) compile_twins(folder);
    return folder;
  }();
  return classes;
}

}  // namespace gclab
