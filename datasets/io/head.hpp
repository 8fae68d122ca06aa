#pragma once

#include <string>
#include <string_view>

/// Reading only the start of an input.
namespace breakeven::datasets {

/// A visitor throws this to end a reading early.
struct Enough {};

/// Lets text through until there are so many bytes, or all of it if they are zero.
class TextHead {
 public:
  explicit TextHead(std::size_t bytes) : left_(bytes == 0 ? std::string::npos : bytes) {}

  /// What is wanted of this UTF-8, in whole characters.
  std::string_view take(std::string_view text);
  bool is_full() const { return left_ == 0; }

 private:
  std::size_t left_;
};

}  // namespace breakeven::datasets
