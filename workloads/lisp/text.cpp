#include "workloads/lisp/text.hpp"

#include <fmt/format.h>

#include <locale>

namespace gclab::lisp {
namespace {

const auto& utf8() {
  return std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
}

}  // namespace

std::u32string decode(std::string_view bytes) {
  std::u32string text(bytes.size(), 0);
  std::mbstate_t state{};
  const auto* from = reinterpret_cast<const char8_t*>(bytes.data());
  char32_t* end = nullptr;
  utf8().in(state, from, from + bytes.size(), from, text.data(), text.data() + text.size(), end);
  text.resize(end - text.data());
  return text;
}

std::string encode(std::u32string_view text) {
  std::string bytes(text.size() * 4, 0);
  std::mbstate_t state{};
  const char32_t* from = text.data();
  auto* const begin = reinterpret_cast<char8_t*>(bytes.data());
  char8_t* end = nullptr;
  utf8().out(state, from, from + text.size(), from, begin, begin + bytes.size(), end);
  bytes.resize(end - begin);
  return bytes;
}

std::string written_character(char32_t character) {
  for (const auto& [name, named] : character_names) {
    if (named == character) return fmt::format("#\\{}", name);
  }
  if (character < ' ') return fmt::format("#\\x{:x}", std::uint32_t{character});
  return "#\\" + encode({&character, 1});
}

std::string written_text(std::string_view text, char quote) {
  std::string written{quote};
  for (const char byte : text) {
    const std::size_t escape = escaped_characters.find(byte);
    if (escape != std::string_view::npos || byte == quote) written += '\\';
    written += escape == std::string_view::npos ? byte : escape_letters[escape];
  }
  return written + quote;
}

}  // namespace gclab::lisp
