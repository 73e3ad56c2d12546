#pragma once

// A program as data, outside the heap: what the reader makes, macros rewrite and the compiler
// reads.

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "workloads/lisp/numbers.hpp"

namespace gclab::lisp {

struct Datum;
struct Scope;
using Data = std::vector<const Datum*>;
using DataView = std::span<const Datum* const>;

struct Datum {
  enum class Kind : std::uint8_t { boolean, number, character, string, symbol, list, vector };

  bool is_symbol() const { return kind == Kind::symbol; }
  bool is_list() const { return kind == Kind::list && tail == nullptr; }
  bool is_pair() const { return kind == Kind::list && !items.empty(); }
  DataView from(std::size_t first) const { return DataView{items}.subspan(first); }

  Kind kind = Kind::list;
  /// Zero in the library. What a macro adds has the line of the macro's use.
  int line = 0;
  int height = 0;
  /// Also a character's code, and a boolean's 0 or 1.
  Number number{};
  std::string text{};
  Data items{};
  /// What follows the dot. It is never a list.
  const Datum* tail = nullptr;

  /// A symbol that a macro adds is an alias: it equals only those with the same `stamp`, and unless
  /// one of them is bound, it means what `original` does in the macro's `home`.
  int stamp = 0;
  const Datum* original = nullptr;
  const Scope* home = nullptr;
};

struct SyntaxError {
  int line;
  std::string text;
};

/// The reader, macros and the compiler recurse on the native stack, so far and no further.
inline constexpr int max_nesting = 2000;

/// Counts one level of that recursion. Throws SyntaxError.
class Nesting {
 public:
  Nesting(int& depth, int line);
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  int& depth_;
};

/// Owns data. Its members throw SyntaxError for what is too deep or too much.
class Syntax {
 public:
  const Datum* add(Datum datum);
  const Datum* symbol(int line, std::string name);
  const Datum* alias(int line, const Datum& original, const Scope& home);
  /// `(items... . tail)`, which with no items is `tail` itself.
  const Datum* list(int line, DataView items, const Datum* tail = nullptr);

 private:
  std::deque<Datum> data_;
  std::size_t bytes_ = 0;
  int stamps_ = 0;
};

}  // namespace gclab::lisp
