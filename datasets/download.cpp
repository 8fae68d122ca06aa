#include "datasets/download.hpp"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fcntl.h>

#include <array>
#include <exception>
#include <memory>

#include "harness/runtime/error.hpp"
#include "harness/runtime/files.hpp"

namespace breakeven::datasets {
namespace {

namespace fs = std::filesystem;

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
  Transfer(const std::string& url, const fs::path& part, const DownloadProgress& progress)
      : part_(part),
        file_(open_file(part, O_WRONLY | O_CREAT | O_APPEND)),
        start_(fs::file_size(part)),
        progress_(progress) {
    constexpr long patience_seconds = 60;
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, "breakeven");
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
    self->progress_(self->start_ + self->received_, length < 0 ? 0 : self->start_ + static_cast<std::uint64_t>(length));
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
  const DownloadProgress& progress_;
  std::exception_ptr failure_;
};

}  // namespace

void download(const std::string& url, const fs::path& file, const DownloadProgress& progress) {
  if (fs::exists(file)) return;
  const fs::path part = file.string() + ".part";
  constexpr int most_attempts = 5;
  for (int attempt = 1;; ++attempt) {
    Transfer transfer(url, part, progress);
    const CURLcode code = transfer.run();
    if (code == CURLE_OK) break;
    const bool cannot_resume = code == CURLE_RANGE_ERROR;
    if (cannot_resume) fs::remove(part);
    if (attempt == most_attempts || !(cannot_resume || transfer.gained()))
      throw InputError(url + ": " + transfer.cause());
  }
  fs::rename(part, file);
}

}  // namespace breakeven::datasets
