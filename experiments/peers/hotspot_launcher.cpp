// HotSpot as a peer: the Java twin of a workload, in a JVM set up to do its best.

#include <fmt/format.h>

#include <cctype>
#include <cstdlib>

#include "experiments/peers/hotspot_output.hpp"
#include "experiments/peers/jdk.hpp"
#include "experiments/peers/launcher.hpp"
#include "runtime/suggest.hpp"

namespace gclab {
namespace {

using Words = std::vector<std::string>;

struct HotSpotCollector {
  std::string name;
  std::string summary;
  Words flags;
  bool concurrent = false;
};

const std::vector<HotSpotCollector>& hotspot_collectors() {
  static const std::vector<HotSpotCollector> collectors{
      {"hotspot:Serial", "HotSpot's generational collector, on one thread", {"-XX:+UseSerialGC"}},
      {"hotspot:Parallel", "HotSpot's parallel generational collector", {"-XX:+UseParallelGC"}},
      {"hotspot:G1", "HotSpot's default: regions, marked concurrently", {"-XX:+UseG1GC"}, true},
      {"hotspot:Shenandoah", "HotSpot's concurrent compactor", {"-XX:+UseShenandoahGC"}, true},
      {"hotspot:Shenandoah-gen",
       "Shenandoah with two generations, from JDK 25",
       {"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"},
       true},
      {"hotspot:ZGC", "HotSpot's collector with coloured pointers", {"-XX:+UseZGC"}, true},
  };
  return collectors;
}

/// Huge pages, a touched heap and one-word headers are what gclab's own collectors have.
Words jvm_flags(std::string_view collector) {
  constexpr int first_release_with_compact_headers = 25;
  Words flags = find_named("collector", collector, hotspot_collectors()).flags;
  flags.insert(flags.end(), {"-XX:+UseTransparentHugePages", "-XX:+AlwaysPreTouch"});
  if (installed_jdk().release >= first_release_with_compact_headers) {
    flags.emplace_back("-XX:+UseCompactObjectHeaders");
  }
  return flags;
}

Words java_command(std::string_view collector, const Words& arguments) {
  Words command = jvm_flags(collector);
  command.insert(command.begin(), installed_jdk().java);
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

/// Starts a JVM to ask, because which collectors a JDK has depends on who built it.
Peer probe_collector(const std::string& collector) {
  const ProcessResult result = run_process({.command = java_command(collector, {"--version"})});
  if (!result.succeeded()) {
    throw InputError{fmt::format("{} cannot run {}; it ends with {}", installed_jdk().java.string(),
                                 collector, result.failure())};
  }
  compiled_twins();  // Now, so that a missing javac stops a suite before it starts.
  Words flags = jvm_flags(collector);
  // The JVM obeys these too, so they belong in the record.
  for (const char* variable : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}) {
    if (const char* more = std::getenv(variable)) flags.emplace_back(more);
  }
  return {installed_jdk().version, fmt::format("{}", fmt::join(flags, " "))};
}

/// `lru-cache` gives `LruCache`.
std::string twin_class(std::string_view workload) {
  std::string name;
  bool starts_word = true;
  for (const char letter : workload) {
    if (letter != '-') name += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    starts_word = letter == '-';
  }
  return name;
}

/// The line in which the JVM says that its heap is too small, to run or even to start.
std::optional<std::string> out_of_memory_line(const std::string& output) {
  for (const char* words :
       {"java.lang.OutOfMemoryError", "Too small maximum heap", "Too small initial heap",
        "too low to afford the minimum number of regions",
        "GC triggered before VM initialization"}) {
    const std::size_t start = output.find(words);
    if (start != std::string::npos) return output.substr(start, output.find('\n', start) - start);
  }
  return std::nullopt;
}

class HotSpotLauncher : public Launcher {
 public:
  std::vector<CollectorInfo> collectors() const override {
    std::vector<CollectorInfo> infos;
    for (const HotSpotCollector& collector : hotspot_collectors()) {
      infos.push_back(
          {collector.name, collector.summary, {.moves = true, .concurrent = collector.concurrent}});
    }
    return infos;
  }

  Peer identify(const Configuration& configuration) const override {
    static std::map<std::string, Peer> probed;
    const std::string& collector = configuration.collector;
    if (!java_sources().contains(twin_class(configuration.workload))) {
      throw InputError{fmt::format("{} cannot run {}, which has no Java twin", collector,
                                   configuration.workload)};
    }
    if (!probed.contains(collector)) probed.emplace(collector, probe_collector(collector));
    return probed.at(collector);
  }

  /// The first iteration is mostly compiling.
  int least_warmup() const override { return 1; }

  ProcessRequest request(const Invocation& invocation) const override {
    const Configuration& run = invocation.configuration;
    Words arguments{fmt::format("-Xms{}", run.heap.count),
                    fmt::format("-Xmx{}", run.heap.count),
                    fmt::format("-XX:ParallelGCThreads={}", run.gc_threads),
                    "-XX:+ExitOnOutOfMemoryError",
                    "-Xlog:gc,gc+phases:stdout:uptimenanos,level,tags",
                    "-cp",
                    compiled_twins(),
                    "gclab.Harness",
                    twin_class(run.workload),
                    fmt::format("threads={}", run.threads),
                    fmt::format("seed={}", run.seed),
                    fmt::format("warmup={}", invocation.warmup)};
    for (const auto& [name, value] : run.parameters) {
      arguments.push_back(fmt::format("{}={}", name, parse_size(value).count));
    }
    return {.command = java_command(run.collector, arguments)};
  }

  std::optional<Iteration> read(const ProcessResult& result) const override {
    if (result.succeeded()) return read_hotspot_output(result.errors, result.output);
    if (const auto line = out_of_memory_line(result.output + result.errors)) {
      return Iteration{.status = Status::oom, .failure = *line};
    }
    return std::nullopt;
  }
};

}  // namespace

const Launcher& hotspot_launcher() {
  static const HotSpotLauncher launcher;
  return launcher;
}

}  // namespace gclab
