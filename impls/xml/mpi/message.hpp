#pragma once

#include <ranges>

#include "impls/xml/outline.hpp"

/// Values as bytes, between ranks of one build.
namespace breakeven::xml {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <class T>
concept Sequence = requires(T sequence) {
  sequence.resize(0);
};

/// Calls `each` for the members of a value that is neither. T may be const.
template <class T, class Each>
void for_each_member(T& value, const Each& each) {
  using Type = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Type, UnresolvedTag>) {
    each(value.offset, value.name, value.id);
  } else if constexpr (std::is_same_v<Type, Outline>) {
    each(value.cursor, value.ends, value.starts, value.elements, value.attributes, value.peak, value.emptied_at);
  } else {
    static_assert(std::is_same_v<Type, Tree>);
    each(value.elements, value.attributes, value.first_element, value.first_attribute);
  }
}

template <class T>
void put(std::string& message, const T& value) {
  if constexpr (Plain<T>) {
    message.append(reinterpret_cast<const char*>(&value), sizeof(T));
  } else if constexpr (!Sequence<T>) {
    for_each_member(value, [&](const auto&... members) { (put(message, members), ...); });
  } else {
    put(message, value.size());
    if constexpr (Plain<std::ranges::range_value_t<T>>) {
      message.append(reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes());
    } else {
      for (const auto& item : value) put(message, item);
    }
  }
}

template <class T>
void get(std::string_view& message, T& value) {
  const auto get_bytes = [&](void* to, std::size_t size) {
    message.remove_prefix(message.copy(static_cast<char*>(to), size));
  };
  if constexpr (Plain<T>) {
    get_bytes(&value, sizeof(T));
  } else if constexpr (!Sequence<T>) {
    for_each_member(value, [&](auto&... members) { (get(message, members), ...); });
  } else {
    std::size_t size = 0;
    get(message, size);
    value.resize(size);
    if constexpr (Plain<std::ranges::range_value_t<T>>) {
      get_bytes(value.data(), std::span(value).size_bytes());
    } else {
      for (auto& item : value) get(message, item);
    }
  }
}

template <class... Values>
std::string pack(const Values&... values) {
  std::string message;
  (put(message, values), ...);
  return message;
}

/// Returns the rest of the message.
template <class... Values>
std::string_view unpack(std::string_view message, Values&... values) {
  (get(message, values), ...);
  return message;
}

}  // namespace breakeven::xml
