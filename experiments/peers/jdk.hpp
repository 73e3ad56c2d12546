#pragma once

// The user's JDK, and the Java twins of the workloads compiled with it.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace gclab {

struct Jdk {
  std::filesystem::path java;
  /// Such as 25.
  int release = 0;
  /// Such as `OpenJDK Runtime Environment (build 25.0.1+8)`.
  std::string version;
};

/// The one in JAVA_HOME, or else on the path. Throws InputError if there is none, or it is too old.
const Jdk& installed_jdk();

/// The files of java/, by class name. The build generates this function.
std::map<std::string, std::string_view> java_sources();

/// The class path of the twins. They are compiled at the first use, into the user's cache folder.
const std::filesystem::path& compiled_twins();

}  // namespace gclab
