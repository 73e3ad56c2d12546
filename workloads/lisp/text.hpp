#pragma once

// Characters and their spellings. Sources and output are UTF-8; managed strings are UTF-32.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace gclab::lisp {

/// What follows `#\`. The first name of a character is the one that is written.
inline constexpr auto character_names =
    std::to_array<std::pair<std::string_view, char32_t>>({{"alarm", 7},
                                                          {"backspace", 8},
                                                          {"delete", 127},
                                                          {"escape", 27},
                                                          {"newline", 10},
                                                          {"null", 0},
                                                          {"return", 13},
                                                          {"space", 32},
                                                          {"tab", 9},
                                                          {"linefeed", 10},
                                                          {"nul", 0},
                                                          {"page", 12}});

/// What follows a backslash in a string, and what it stands for.
inline constexpr std::string_view escape_letters = "abtnr\\", escaped_characters = "\a\b\t\n\r\\";

/// What ends a number or a symbol.
inline constexpr std::string_view delimiters = " \t\n\f\v()[]\";'`,";

constexpr bool is_character(std::int64_t code) {
  return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

/// Stops at the first byte that is not UTF-8.
std::u32string decode(std::string_view bytes);
std::string encode(std::u32string_view text);

/// As `write` shows them.
std::string written_character(char32_t character);
std::string written_text(std::string_view text, char quote);

}  // namespace gclab::lisp
