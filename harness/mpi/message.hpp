#pragma once

#include <span>
#include <tuple>

#include "harness/mpi/world.hpp"

/// Turns values into the bytes of a message, and back. Both ranks must run the same build.
///
///     world.send(0, pack(count, words));
///     unpack(world.receive(1).second, count, words);
///
/// A value is trivially copyable and holds no pointer, or is a contiguous container of values, or has a function
/// `members_of` in its own namespace:
///
///     auto members_of(MaybeConst<Term> auto& term) { return std::tie(term.text, term.count); }
namespace breakeven {

template <class T, class Type>
concept MaybeConst = std::is_same_v<std::remove_const_t<T>, Type>;

namespace packing {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <class T>
concept Container = requires(T container) {
  container.resize(0);
};

template <class T>
void put(std::string& message, const T& value) {
  if constexpr (Plain<T>) {
    message.append(reinterpret_cast<const char*>(&value), sizeof(T));
  } else if constexpr (!Container<T>) {
    std::apply([&](const auto&... members) { (put(message, members), ...); }, members_of(value));
  } else {
    put(message, value.size());
    if constexpr (Plain<std::remove_cvref_t<decltype(*value.data())>>) {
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
  } else if constexpr (!Container<T>) {
    std::apply([&](auto&... members) { (get(message, members), ...); }, members_of(value));
  } else {
    std::size_t size = 0;
    get(message, size);
    value.resize(size);
    if constexpr (Plain<std::remove_cvref_t<decltype(*value.data())>>) {
      get_bytes(value.data(), std::span(value).size_bytes());
    } else {
      for (auto& item : value) get(message, item);
    }
  }
}

}  // namespace packing

/// Returns the bytes of the values, one after the other.
template <class... Values>
std::string pack(const Values&... values) {
  std::string message;
  (packing::put(message, values), ...);
  return message;
}

/// Reads values of the types that were packed. If the message ends before the values do, the plain ones that are left
/// stay as they are, and the containers become empty.
template <class... Values>
void unpack(std::string_view message, Values&... values) {
  (packing::get(message, values), ...);
}

/// All ranks call it, and each gets rank 0's value.
template <class T>
T broadcast(const World& world, T value) {
  unpack(world.exchange(world.rank() == 0 ? pack(value) : "").front(), value);
  return value;
}

/// All ranks call it, and each gets the values of all, in the order of their ranks.
template <class T>
std::vector<T> gather_all(const World& world, const T& value) {
  std::vector<T> values;
  for (const std::string& message : world.exchange(pack(value))) unpack(message, values.emplace_back());
  return values;
}

/// All ranks call it, and each gets the sum of their numbers.
inline std::uint64_t sum_over(const World& world, std::uint64_t number) {
  std::uint64_t sum = 0;
  for (const std::uint64_t each : gather_all(world, number)) sum += each;
  return sum;
}

/// As gather_all, but only rank 0 gets the values, and they may be of any size.
template <class T>
std::vector<T> gather(const World& world, const T& value) {
  if (world.rank() > 0) {
    world.send(0, pack(value));
    return {};
  }
  std::vector<T> values{value};
  for (int rank = 1; rank < world.size(); ++rank) unpack(world.receive(rank).second, values.emplace_back());
  return values;
}

/// All ranks call it with a value for each rank, and each gets those that are for it.
template <class T>
std::vector<T> deal(const World& world, std::vector<T> values) {
  std::vector<std::string> messages;
  messages.reserve(values.size());
  for (T& value : values) messages.push_back(pack(std::exchange(value, {})));
  messages = world.deal(std::move(messages));
  for (std::size_t rank = 0; rank < values.size(); ++rank) unpack(std::exchange(messages[rank], {}), values[rank]);
  return values;
}

}  // namespace breakeven
