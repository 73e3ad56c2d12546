#include "runtime/work_list.hpp"

#include <bit>
#include <iterator>

namespace gclab {
namespace {

constexpr std::uint32_t words_in_page = 512, bits_in_page = words_in_page * 64;

}  // namespace

std::vector<ObjectRef> WorkList::pop_some(std::size_t most) {
  std::vector<ObjectRef> objects;
  if (!empty()) objects.reserve(most);
  while (objects.size() < most && !empty()) objects.push_back(pop());
  return objects;
}

void WorkList::set_bit(ObjectRef object) {
  std::vector<std::uint64_t>& words = pages_[object.bits() / bits_in_page];
  const std::size_t word = object.bits() % bits_in_page / 64;
  words.reserve(words_in_page);
  if (word >= words.size()) words.resize(word + 1);
  words[word] |= std::uint64_t{1} << object.bits() % 64;
}

ObjectRef WorkList::take_bit() {
  if (pages_.empty()) return {};
  const auto last = std::prev(pages_.end());
  auto& [page, words] = *last;
  const auto bit =
      static_cast<std::uint32_t>(words.size() * 64 - 1 - std::countl_zero(words.back()));
  const ObjectRef object{page * bits_in_page + bit};
  words.back() ^= std::bit_floor(words.back());
  while (!words.empty() && words.back() == 0) words.pop_back();
  if (words.empty()) pages_.erase(last);
  return object;
}

}  // namespace gclab
