#pragma once

#include <stdexcept>

namespace breakeven {

/// Something that the user can mend: bad usage, bad input, or a file that cannot be read or written.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace breakeven
