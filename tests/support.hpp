#pragma once

#include <boost/test/unit_test.hpp>
#include <functional>
#include <string>

#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"

namespace breakeven::testing {

/// Passes if `work` throws an InputError whose message holds `part`.
inline boost::test_tools::predicate_result refuses(const std::function<void()>& work, const std::string& part) {
  std::string message = "nothing was refused";
  try {
    work();
  } catch (const InputError& error) {
    message = error.what();
  }
  boost::test_tools::predicate_result result(message.find(part) != std::string::npos);
  result.message() << "expected '" << part << "' in: " << message;
  return result;
}

}  // namespace breakeven::testing
