#include "impls/xml/core/json_text.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/xml/core/json_text.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include "harness/runtime/host/simd_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace breakeven::xml::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using simd_bytes::HWY_NAMESPACE::load;

/// What stands for a token whose first bytes, under `mask`, are `pattern`. No text fits the default.
struct Replacement {
  std::uint64_t mask = 0;
  std::uint64_t pattern = 1;
  std::array<char, 2> json{};
  std::uint8_t json_bytes = 0;
  std::uint8_t token_bytes = 0;
};

/// A token is found by its byte, and an entity by the sum of the two bytes after its &, which differs for all five.
constexpr std::size_t key_of(std::uint64_t eight) {
  return (eight & 0xff) == '&' ? 256 + (((eight >> 8) + (eight >> 16)) & 0xff) : eight & 0xff;
}

constexpr auto replacements = [] {
  std::array<Replacement, 512> table{};
  const auto add = [&](std::string_view token, std::string_view json) {
    std::uint64_t pattern = 0;
    for (std::size_t i = 0; i < token.size(); ++i)
      pattern |= std::uint64_t{static_cast<std::uint8_t>(token[i])} << 8 * i;
    table[key_of(pattern)] = {(std::uint64_t{1} << 8 * token.size()) - 1,
                              pattern,
                              {json.front(), json.back()},
                              static_cast<std::uint8_t>(json.size()),
                              static_cast<std::uint8_t>(token.size())};
  };
  add("\n", "\\n");
  add("\t", "\\t");
  add("\"", "\\\"");
  add("\\", "\\\\");
  add("&lt;", "<");
  add("&gt;", ">");
  add("&amp;", "&");
  add("&apos;", "'");
  add("&quot;", "\\\"");
  return table;
}();

constexpr std::size_t block_bytes = 64;
constexpr hn::CappedTag<std::uint8_t, block_bytes> tag;

/// A bit for each byte of a block that starts a token.
HWY_INLINE std::uint64_t tokens_in(const char* block) {
  std::uint64_t tokens = 0;
  for (std::size_t at = 0; at < block_bytes; at += hn::Lanes(tag)) {
    const auto bytes = load(tag, block + at);
    const auto is = [&](std::uint8_t byte) HWY_ATTR { return hn::Eq(bytes, hn::Set(tag, byte)); };
    const auto is_control = hn::Eq(hn::And(bytes, hn::Set(tag, 0xe0)), hn::Zero(tag));
    const auto is_token = hn::Or(hn::Or(is_control, is('&')), hn::Or(is('"'), is('\\')));
    tokens |= simd_bytes::HWY_NAMESPACE::bits_of(tag, is_token) << at;
  }
  return tokens;
}

std::size_t append_blocks(std::string_view raw, std::string& json) {
  // A copy takes a block's worth, from as far on as the end of a token that reaches into the next block.
  constexpr std::size_t bytes_read = 2 * block_bytes + sizeof(std::uint64_t);
  std::array<char, 8192> buffer;
  char* out = buffer.data();
  std::size_t taken = 0;
  const auto copy_up_to = [&](std::size_t end) HWY_ATTR {
    for (std::size_t i = 0; i < block_bytes; i += hn::Lanes(tag))
      hn::StoreU(load(tag, &raw[taken + i]), tag, reinterpret_cast<std::uint8_t*>(out + i));
    out += end - std::exchange(taken, end);
  };
  const auto flush = [&] { json.append(buffer.data(), std::exchange(out, buffer.data()) - buffer.data()); };
  for (std::size_t block = 0; block + bytes_read <= raw.size(); block += block_bytes) {
    for (std::uint64_t tokens = tokens_in(&raw[block]); tokens != 0; tokens &= tokens - 1) {
      copy_up_to(block + std::countr_zero(tokens));
      std::uint64_t eight = 0;
      std::memcpy(&eight, &raw[taken], sizeof eight);
      const Replacement& replacement = replacements[key_of(eight)];
      if ((eight & replacement.mask) != replacement.pattern) {
        flush();
        return taken;
      }
      std::memcpy(out, replacement.json.data(), replacement.json.size());
      taken += replacement.token_bytes;
      out += replacement.json_bytes;
    }
    copy_up_to(std::max(taken, block + block_bytes));
    // The next block grows to twice its size at most, and its last copy goes beyond that.
    if (out + 3 * block_bytes > buffer.end()) flush();
  }
  flush();
  return taken;
}

}  // namespace breakeven::xml::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::xml {

HWY_EXPORT(append_blocks);

std::size_t append_plain_json(std::string_view raw, std::string& json) {
  return HWY_DYNAMIC_DISPATCH(append_blocks)(raw, json);
}

}  // namespace breakeven::xml
#endif
