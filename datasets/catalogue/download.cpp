#include "datasets/catalogue/download.hpp"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <exception>
#include <memory>
#include <thread>

#include "harness/measure/build_info.hpp"
#include "harness/os/files.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;
using std::chrono::seconds;

constexpr int most_fruitless_attempts = 5;
/// For a server that asks for more patience, the user should decide.
constexpr seconds longest_pause{600};

/// Loaded on demand: linked, its thirty libraries would slow the start of every tool and cold case.
template <class Function>
Function* curl_function(const char* name) {
  static void* const library = dlopen("libcurl.so.4", RTLD_NOW);
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) throw InputError("downloads need libcurl.so.4, which was not found");
  return reinterpret_cast<Function*>(function);
}

class Transfer {
 public:
  Transfer(const std::string& url, const fs::path& part, const DownloadObserver& observer)
      : part_(part),
        file_(open_file(part, O_WRONLY | O_CREAT | O_APPEND)),
        start_(fs::file_size(part)),
        observer_(observer) {
    constexpr long patience_seconds = 60;
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, fmt::format("breakeven/{}", build_info().version).c_str());
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_CONNECTTIMEOUT, patience_seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, patience_seconds);
    set(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(start_));
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::take);
    set(CURLOPT_WRITEDATA, this);
  }

  CURLcode run() {
    const CURLcode code = curl_function<decltype(curl_easy_perform)>("curl_easy_perform")(handle_.get());
    if (failure_) std::rethrow_exception(failure_);
    return code;
  }

  bool gained() const { return received_ > 0; }

  bool server_is_busy() const {
    constexpr long too_many_requests = 429;
    constexpr long unavailable = 503;
    long status = 0;
    get_info_(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status == too_many_requests || status == unavailable;
  }

  /// What the header Retry-After asks for, or zero.
  seconds pause_asked_for() const {
    curl_off_t pause = 0;
    get_info_(handle_.get(), CURLINFO_RETRY_AFTER, &pause);
    return seconds(pause);
  }

  std::string cause() const { return cause_.data(); }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_function<CURLcode(CURL*, CURLoption, ...)>("curl_easy_setopt")(handle_.get(), option, value);
  }

  static std::size_t take(char* data, std::size_t /*one*/, std::size_t size, Transfer* self) try {
    write_all(self->file_, bytes_of({data, size}), self->part_);
    self->received_ += size;
    curl_off_t length = -1;
    self->get_info_(self->handle_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    self->observer_.progress(self->start_ + self->received_,
                             length < 0 ? 0 : self->start_ + static_cast<std::uint64_t>(length));
    return size;
  } catch (...) {
    self->failure_ = std::current_exception();  // it must not unwind through libcurl
    return 0;
  }

  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_function<CURL*()>("curl_easy_init")(),
                                                 curl_function<void(CURL*)>("curl_easy_cleanup")};
  CURLcode (*get_info_)(CURL*, CURLINFO, ...) = curl_function<CURLcode(CURL*, CURLINFO, ...)>("curl_easy_getinfo");
  fs::path part_;
  Descriptor file_;
  std::uint64_t start_;
  std::uint64_t received_ = 0;
  const DownloadObserver& observer_;
  std::exception_ptr failure_;
};

/// Whether another attempt may end differently. A server that cannot be reached at all is not waited for, unless it has
/// sent a part of the file before.
bool may_pass(CURLcode code, const Transfer& transfer, bool has_a_part) {
  if (code == CURLE_HTTP_RETURNED_ERROR) return transfer.server_is_busy();
  return has_a_part || code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR;
}

}  // namespace

void download(const std::string& url, const fs::path& file, const DownloadObserver& observer) {
  if (fs::exists(file)) return;
  const fs::path part = file.string() + ".part";
  // Only bytes beyond this are a gain, or a server that takes no ranges and always breaks off would be asked for ever.
  std::uint64_t furthest = 0;
  for (int fruitless_attempts = 0;;) {
    Transfer transfer(url, part, observer);
    const CURLcode code = transfer.run();
    if (code == CURLE_OK) break;
    if (code == CURLE_RANGE_ERROR && fs::file_size(part) > 0) {
      fs::remove(part);
      continue;
    }
    const std::uint64_t size = fs::file_size(part);
    if (size == 0) fs::remove(part);
    if (!may_pass(code, transfer, size > 0 || furthest > 0)) throw InputError(url + ": " + transfer.cause());
    if (transfer.gained() && size > furthest) {
      furthest = size;
      fruitless_attempts = 0;
      continue;
    }
    if (++fruitless_attempts == most_fruitless_attempts) {
      throw InputError(fmt::format("{}: {}. {} attempts in a row gained nothing: try again later", url,
                                   transfer.cause(), most_fruitless_attempts));
    }
    const seconds asked = transfer.pause_asked_for();
    if (asked > longest_pause) {
      throw InputError(fmt::format("{}: the server is busy: try again in {} seconds", url, asked.count()));
    }
    const seconds pause = asked > seconds(0) ? asked : seconds(1 << (fruitless_attempts - 1));
    observer.pausing(pause, transfer.cause());
    std::this_thread::sleep_for(pause);
  }
  fs::rename(part, file);
}

}  // namespace breakeven::datasets
