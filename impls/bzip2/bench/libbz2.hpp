#pragma once

#include <memory>
#include <span>
#include <string>

/// libbz2, which is the reference and a peer.
namespace breakeven::bzip2::libbz2 {

/// Reads the streams of a file, one after another.
class Streams {
 public:
  explicit Streams(std::span<const std::byte> file);
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams();

  /// Fills `output`, unless the file ends, and returns the bytes written. Throws an InputError if libbz2 finds damage.
  std::size_t read(std::span<char> output);

 private:
  struct State;
  std::span<const std::byte> rest_;
  std::unique_ptr<State> state_;
};

/// Returns the text of a whole file.
std::string decompress(std::span<const std::byte> file);

}  // namespace breakeven::bzip2::libbz2
