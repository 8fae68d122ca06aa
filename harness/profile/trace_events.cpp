#include "harness/profile/trace_events.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <utility>

#include "harness/os/files.hpp"

namespace breakeven {
namespace {

using Kind = Activity::Kind;

const char* category_of(Kind kind) {
  if (kind == Kind::range) return "range";
  if (kind == Kind::call) return "call";
  if (kind == Kind::kernel) return "kernel";
  return kind == Kind::fill ? "fill" : "copy";
}

Json arguments_of(const Activity& activity) {
  Json arguments = Json::object();
  if (activity.kind == Kind::range || !activity.phase.empty()) arguments["batch"] = activity.batch;
  if (!activity.phase.empty()) arguments["phase"] = activity.phase;
  if (activity.bytes > 0) {
    arguments["bytes"] = activity.bytes;
    arguments["GB/s"] = static_cast<double>(activity.bytes) /
                        static_cast<double>(std::max<std::int64_t>(activity.end - activity.start, 1));
  }
  return arguments;
}

class EventWriter {
 public:
  EventWriter(const std::filesystem::path& file, std::int64_t origin) : file_(file), origin_(origin) {}

  void add_process(const ProcessTrace& process) {
    ++pid_;
    tracks_.clear();
    add({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", process.name}}}});
    add({{"ph", "M"}, {"name", "process_sort_index"}, {"args", {{"sort_index", pid_}}}});
    std::unordered_map<std::uint64_t, std::pair<int, std::int64_t>> calls;
    for (const Activity& each : process.activities) {
      if (each.is_on_gpu()) continue;
      const int tid = track_of(each, process);
      add_slice(each, tid);
      if (each.kind == Kind::call) calls[each.link] = {tid, each.start};
    }
    for (const Activity& each : process.activities) {
      if (!each.is_on_gpu()) continue;
      const int tid = track_of(each, process);
      add_slice(each, tid);
      const auto call = calls.find(each.link);
      if (call == calls.end()) continue;
      Json arrow = {{"name", "launch"}, {"cat", "launch"}, {"id", ++arrows_}};
      arrow.update({{"ph", "s"}, {"tid", call->second.first}, {"ts", time_of(call->second.second)}});
      add(arrow);
      arrow.update({{"ph", "f"}, {"bp", "e"}, {"tid", tid}, {"ts", time_of(each.start)}});
      add(arrow);
    }
  }

  void finish(const Json& about) {
    text_ += fmt::format("\n],\n\"displayTimeUnit\": \"ns\",\n\"otherData\": {}}}\n", json_text(about));
    file_.write(bytes_of(text_));
    file_.commit();
  }

 private:
  struct Track {
    int tid;
    std::int64_t busy_until;
  };

  static double microseconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; }
  double time_of(std::int64_t time) const { return microseconds(time - origin_); }

  void add(Json event) {
    event["pid"] = pid_;
    text_ += (std::exchange(is_empty_, false) ? "{\"traceEvents\": [\n" : ",\n") + json_text(event);
    if (text_.size() > std::size_t{1} << 20) file_.write(bytes_of(std::exchange(text_, "")));
  }

  void add_slice(const Activity& activity, int tid) {
    add({{"ph", "X"},
         {"cat", category_of(activity.kind)},
         {"name", activity.name},
         {"tid", tid},
         {"ts", time_of(activity.start)},
         {"dur", microseconds(activity.end - activity.start)},
         {"args", arguments_of(activity)}});
  }

  /// Slices of one track must nest, so a stream whose work overlaps gets a second one.
  int track_of(const Activity& activity, const ProcessTrace& process) {
    std::vector<Track>& tracks = tracks_[{activity.is_on_gpu(), activity.track}];
    for (Track& track : tracks) {
      if (activity.is_on_gpu() && track.busy_until > activity.start) continue;
      track.busy_until = activity.end;
      return track.tid;
    }
    const auto& names = activity.is_on_gpu() ? process.streams : process.threads;
    const auto known = names.find(activity.track);
    std::string name = known == names.end() ? "unnamed" : known->second;
    if (activity.is_on_gpu()) name = fmt::format("stream {} ({})", activity.track, name);
    // Readers take a thread whose number is a process's for that process's main thread.
    const int tid = first_tid + tids_++;
    tracks.push_back({tid, activity.end});
    add({{"ph", "M"}, {"name", "thread_name"}, {"tid", tid}, {"args", {{"name", name}}}});
    return tid;
  }

  static constexpr int first_tid = 10'000;

  AtomicFile file_;
  std::int64_t origin_;
  std::string text_;
  bool is_empty_ = true;
  int pid_ = 0;
  int tids_ = 0;
  std::uint64_t arrows_ = 0;
  std::map<std::pair<bool, std::uint64_t>, std::vector<Track>> tracks_;
};

}  // namespace

void write_trace_events(const Timeline& timeline, Json about, const std::filesystem::path& file) {
  std::int64_t origin = span_of(timeline).start;
  for (const ProcessTrace& process : timeline) origin = std::min(origin, process.activities.at(0).start);
  EventWriter writer(file, origin);
  for (const ProcessTrace& process : timeline) writer.add_process(process);
  about.update({{"format_version", timeline_format_version}, {"cautions", cautions_of(timeline)}});
  writer.finish(about);
}

}  // namespace breakeven
