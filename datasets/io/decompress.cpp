#include "datasets/io/decompress.hpp"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <array>
#include <filesystem>

#include "datasets/io/unicode.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/names.hpp"

// libarchive could decompress these, but it checks no CRC of gzip, and takes a damaged later stream for the end.
namespace breakeven::datasets {
namespace {

using namespace std::string_view_literals;

/// What one call of a library did.
struct Step {
  std::size_t input_left;
  std::size_t output_left;
  bool has_ended_stream;
  /// Null unless the data is damaged.
  const char* damage;
};

class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  /// `input` is empty only at the file's end. After the end of a stream, the next call starts another.
  virtual Step step(std::string_view input, std::span<char> output) = 0;
};

void require_memory(bool has_memory) {
  if (!has_memory) throw std::bad_alloc();
}

/// ISA-L is two to three times as fast as zlib.
class Gzip final : public Codec {
 public:
  Step step(std::string_view input, std::span<char> output) override {
    if (!is_in_stream_) start_stream();
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    state_.avail_out = output.size();
    const char* damage = is_in_header_ ? read_header() : nullptr;
    if (damage == nullptr && !is_in_header_) damage = read_body();
    is_in_stream_ = state_.block_state != ISAL_BLOCK_FINISH;
    return {state_.avail_in, state_.avail_out, !is_in_stream_, damage};
  }

 private:
  void start_stream() {
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;  // the library checks the trailer, and leaves the header to us
    is_in_header_ = true;
  }

  /// These return what is damaged, or null.
  const char* read_header() {
    const int status = isal_read_gzip_header(&state_, &header_);
    is_in_header_ = status != ISAL_DECOMP_OK;
    return status < 0 ? "no stream starts here, or its header is wrong" : nullptr;
  }
  const char* read_body() {
    const int status = isal_inflate(&state_);
    return status >= 0                         ? nullptr
           : status == ISAL_INCORRECT_CHECKSUM ? "its CRC or length is wrong"
                                               : "a block is wrong";
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool is_in_stream_ = false;
  bool is_in_header_ = false;
};

/// The library goes from stream to stream by itself, so the only end that it reports is the file's.
class Xz final : public Codec {
 public:
  Xz() {
    require_memory(lzma_stream_decoder(&state_, UINT64_MAX, LZMA_CONCATENATED | LZMA_TELL_UNSUPPORTED_CHECK) ==
                   LZMA_OK);
  }
  ~Xz() override { lzma_end(&state_); }

  Step step(std::string_view input, std::span<char> output) override {
    state_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    state_.avail_out = output.size();
    const lzma_ret status = lzma_code(&state_, input.empty() ? LZMA_FINISH : LZMA_RUN);
    require_memory(status != LZMA_MEM_ERROR);
    const bool is_sound = status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
    return {state_.avail_in, state_.avail_out, status == LZMA_STREAM_END,
            is_sound ? nullptr : "a header, a block or a checksum is wrong"};
  }

 private:
  lzma_stream state_{};
};

class Zstd final : public Codec {
 public:
  Zstd() {
    require_memory(state_ != nullptr);
    // Large dumps are often written with `--long=31`, which the library refuses by default.
    ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~Zstd() override { ZSTD_freeDCtx(state_); }

  Step step(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state_, &out, &in);
    return {in.size - in.pos, out.size - out.pos, status == 0,
            ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  }

 private:
  ZSTD_DCtx* state_ = ZSTD_createDCtx();
};

class Decompressor final : public ByteStream {
 public:
  Decompressor(Stream source, std::unique_ptr<Codec> codec)
      : ByteStream(source->name()), source_(std::move(source)), codec_(std::move(codec)) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    constexpr std::size_t most_at_once = std::size_t{1} << 30;  // ISA-L counts in 32 bits
    bytes = bytes.first(std::min(bytes.size(), most_at_once));
    while (!is_between_streams_ || !is_at_end()) {
      const std::string_view input = source_->peek(1);
      const Step step = codec_->step(input, bytes);
      source_->skip(input.size() - step.input_left);
      offset_ += input.size() - step.input_left;
      if (step.damage != nullptr) fail(fmt::format("it is damaged: {}", step.damage));
      is_between_streams_ = step.has_ended_stream;
      if (step.output_left < bytes.size()) return bytes.size() - step.output_left;
      if (input.empty() && !is_between_streams_) fail("it is cut short");
    }
    return 0;
  }

  bool is_at_end() {
    const std::string_view rest = source_->peek(1);
    return rest.empty() || (rest.starts_with('\0') && is_tar_padding(source_->peek(tar_record_bytes), offset_));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(fmt::format("{}: cannot unpack past byte {}: {}; get a new copy", name(), offset_, cause));
  }

  Stream source_;
  std::unique_ptr<Codec> codec_;
  std::uint64_t offset_ = 0;
  bool is_between_streams_ = false;
};

/// "BZh" could start a text, so the mark of the first block, or that of the stream's end, must follow its digit.
bool is_bzip2(std::string_view head) {
  const std::string_view mark = head.substr(std::min<std::size_t>(head.size(), 4));
  return head.starts_with("BZh") && (mark.starts_with("1AY&SY") || mark.starts_with("\x17rE8P\x90"));
}

/// pzstd starts a file with a frame to be skipped, whose mark is any of 0x184D2A50 to 0x184D2A5F.
bool is_zstd(std::string_view head) {
  return head.starts_with("\x28\xb5\x2f\xfd") ||
         (head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18");
}

Unpack bzip2_decoder = nullptr;
UnpackOnGpu bzip2_gpu_decoder = nullptr;

template <class Library>
Stream unpack_with(Stream bytes) {
  return std::make_unique<Decompressor>(std::move(bytes), std::make_unique<Library>());
}

/// Null if the bytes are not compressed.
Unpack decoder_for(ByteStream& bytes) {
  constexpr std::size_t longest_mark = 10;
  const std::string_view head = bytes.peek_line(longest_mark);
  if (head.starts_with("\x1f\x8b")) return unpack_with<Gzip>;
  if (head.starts_with("\xfd\x37zXZ\0"sv)) return unpack_with<Xz>;
  if (is_zstd(head)) return unpack_with<Zstd>;
  if (!is_bzip2(head)) return nullptr;
  if (bzip2_decoder == nullptr) throw InputError(bytes.name() + ": this program has no decoder for bzip2");
  return bzip2_decoder;
}

}  // namespace

void read_bzip2_with(Unpack decoder, UnpackOnGpu gpu_decoder) {
  bzip2_decoder = decoder;
  bzip2_gpu_decoder = gpu_decoder;
}

GpuText decompressed_on_gpu(const std::string& path) {
  // Anything else may not be opened twice.
  if (std::error_code ignored; path == "-" || !std::filesystem::is_regular_file(path, ignored)) return nullptr;
  Stream bytes = open_bytes(path);
  if (bzip2_gpu_decoder == nullptr || decoder_for(*bytes) != bzip2_decoder) return nullptr;
  return bzip2_gpu_decoder(std::move(bytes));
}

bool is_tar_padding(std::string_view rest, std::uint64_t offset) {
  return rest.size() < tar_record_bytes && (offset + rest.size()) % tar_record_bytes == 0 &&
         rest.find_first_not_of('\0') == std::string::npos;
}

Stream decompressed(Stream bytes) {
  // A server may compress a compressed file again. There are also files that unpack to themselves.
  constexpr int most_layers = 4;
  for (int layers = 0; const Unpack unpack = decoder_for(*bytes); ++layers) {
    if (layers == most_layers)
      throw InputError(fmt::format("{}: it is compressed more than {} times over", bytes->name(), most_layers));
    bytes = unpack(std::move(bytes));
  }
  return bytes;
}

Stream decompressed_once(Stream bytes) {
  const Unpack unpack = decoder_for(*bytes);
  if (unpack == nullptr)
    throw InputError(bytes->name() + ": cannot unpack: it does not start as a compressed file does");
  return unpack(std::move(bytes));
}

bool has_compressed_extension(const std::string& path) {
  constexpr std::array extensions{".gz", ".bz2", ".xz", ".zst"};
  return contains(extensions, case_folded(std::filesystem::path(path).extension().native()));
}

std::string format_extension(const std::string& path) {
  const std::filesystem::path whole(path);
  return case_folded((has_compressed_extension(path) ? whole.stem() : whole).extension().native());
}

}  // namespace breakeven::datasets
