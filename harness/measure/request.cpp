#include "harness/measure/request.hpp"

#include <fmt/format.h>

#include "harness/measure/json.hpp"
#include "harness/os/files.hpp"

namespace breakeven {

namespace fs = std::filesystem;

OutsideRequest OutsideRequest::read(const Workloads& workloads, const fs::path& file) {
  const Json json = Json::parse(read_file(file));
  const auto path_at = [&](const char* key) { return fs::path(json.at(key).get<std::string>()); };
  return {parse_case(workloads, json.at("case").get<std::string>()),
          path_at("folder"),
          path_at("output"),
          path_at("response"),
          json.at("min_repetitions"),
          json.at("max_repetitions"),
          json.at("budget"),
          json.at("device"),
          json.contains("recorder") ? std::optional(json["recorder"].get<Recorder>()) : std::nullopt};
}

void OutsideRequest::respond(const Answer& answer) const {
  const Json json = {{"seconds", answer.seconds}, {"counters", answer.counters},       {"phases", answer.phases},
                     {"note", answer.note},       {"finished_at", answer.finished_at}, {"waited", answer.waited}};
  write_file(response, bytes_of(json_text(json)));
}

fs::path trace_file(const fs::path& response, int rank) {
  return response.parent_path() / fmt::format("trace-{}", rank);
}

RequestedCapture::RequestedCapture(const OutsideRequest& request, bool uses_gpu, int rank, Capture::Barrier barrier)
    : file_(trace_file(request.response, rank)), barrier_(std::move(barrier)) {
  if (request.recorder) capture_.emplace(request.c.workload->description().name, uses_gpu, *request.recorder);
}

void RequestedCapture::start() {
  if (capture_) capture_->start(barrier_);
}

void RequestedCapture::stop() {
  if (capture_) write_trace(capture_->stop(barrier_), file_);
}

}  // namespace breakeven
