// The parser pushes records, and Python pulls them. So the parser has a thread of its own, which stays a few batches
// ahead.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <condition_variable>
#include <cstring>
#include <deque>

#include "impls/xml/query/printer.hpp"
#include "python/native/document.hpp"

namespace breakeven::python {
namespace {

using namespace std::chrono_literals;

/// The buffers of an Arrow array of large strings.
struct StringColumn {
  std::vector<std::uint8_t> validity;
  std::vector<std::int64_t> offsets{0};
  HostArray<char> text;

  std::size_t rows() const { return offsets.size() - 1; }

  /// Appends the cell at the start of `cells`, and removes it from there.
  void take_cell(std::string_view& cells) {
    if (rows() % 8 == 0) validity.push_back(0);
    if (const std::optional<std::string_view> cell = xml::take_cell(cells)) {
      validity.back() |= 1 << rows() % 8;
      text.append(*cell);
    }
    offsets.push_back(std::ssize(text));
  }
};
using RecordBatch = std::vector<StringColumn>;

/// What the parser's thread shares with Python's.
class RecordQueue {
 public:
  struct Closed : std::exception {};

  /// Waits for room. Throws Closed if the reader has gone.
  void push(RecordBatch batch) {
    constexpr std::size_t most_batches = 2;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return batches_.size() < most_batches || is_closed_; });
    throw_if_closed();
    batches_.push_back(std::move(batch));
    changed_.notify_all();
  }

  void throw_if_closed() const {
    if (is_closed_) throw Closed();
  }

  void end(std::exception_ptr failure, Names notes) {
    const std::lock_guard lock(mutex_);
    failure_ = std::move(failure);
    notes_ = std::move(notes);
    has_ended_ = true;
    changed_.notify_all();
  }

  /// Waits for the next batch, and returns an empty one at the end. A failure is thrown after the batches before it.
  RecordBatch pop() {
    SignalCheck check_signals;
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, 50ms, [&] { return !batches_.empty() || has_ended_; })) {
      lock.unlock();
      check_signals();
      lock.lock();
    }
    if (batches_.empty() && failure_) std::rethrow_exception(failure_);
    if (batches_.empty()) return {};
    RecordBatch batch = std::move(batches_.front());
    batches_.pop_front();
    changed_.notify_all();
    return batch;
  }

  /// Tells the parser to stop. Returns false if it has not within a second, as when it waits for a pipe.
  bool close() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
    return changed_.wait_for(lock, 1s, [&] { return has_ended_; });
  }

  /// Call it after the end.
  const Names& notes() const { return notes_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<RecordBatch> batches_;
  std::atomic<bool> is_closed_ = false;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  Names notes_;
};

/// Reads a document's records into a queue.
class RecordReader {
 public:
  RecordReader(Document document, xml::Query query, std::size_t batch_rows)
      : document_(std::move(document)), query_(std::move(query)), most_rows_(batch_rows) {}

  void run(Place place, bool checks) {
    std::exception_ptr failure;
    Names notes;
    const auto attempt = [&](const auto& work) {
      try {
        work();
      } catch (const std::exception&) {
        if (!failure) failure = std::current_exception();
      }
    };
    attempt([&] { notes = read(place, checks); });
    attempt([&] { send_batch(); });
    queue.end(std::move(failure), std::move(notes));
  }

  RecordQueue queue;
  std::thread abandoned_thread;

 private:
  Names read(Place place, bool checks) {
    const AtPlace at(place);
    xml::Parser parser({.backend = place.backend(), .threads = place.threads, .checks = checks});
    const auto printer = xml::make_query_printer(
        query_, [this](std::string_view cells) { take_records(cells); }, place.threads);
    const xml::Visit visit = [&](const xml::Part& part) {
      queue.throw_if_closed();
      printer->add(part);
    };
    document_.open(place.threads);
    document_.naming_faults([&] {
      const std::optional<xml::Source> source = document_.source(place.threads);
      source ? parser.stream(*source, visit) : parser.stream(document_.feed(), visit);
    });
    printer->finish();
    return printer->notes();
  }

  void take_records(std::string_view cells) {
    constexpr std::size_t most_batch_bytes = std::size_t{16} << 20;
    while (!cells.empty()) {
      const std::size_t before = cells.size();
      batch_.resize(query_.fields.size());
      for (StringColumn& column : batch_) column.take_cell(cells);
      batch_bytes_ += before - cells.size();
      if (batch_.front().rows() == most_rows_ || batch_bytes_ >= most_batch_bytes) send_batch();
    }
  }

  void send_batch() {
    batch_bytes_ = 0;
    if (!batch_.empty()) queue.push(std::exchange(batch_, {}));
  }

  Document document_;
  xml::Query query_;
  std::size_t most_rows_;
  RecordBatch batch_;
  std::size_t batch_bytes_ = 0;
};

using Fields = std::vector<std::pair<std::string, std::string>>;

xml::Query query_of(const std::string& path, const Fields& fields) {
  xml::Query query{path, xml::Path(path, xml::Path::Kind::absolute), xml::Query::Format::cells};
  if (query.path.is_of_attributes())
    throw InputError("records takes a path of elements; an attribute is a field, as in {'id': '@id'}");
  if (fields.empty()) throw InputError("records needs at least one field; the path '.' is the record's text");
  for (const auto& [name, text] : fields) query.fields.push_back({name, xml::Path(text, xml::Path::Kind::relative)});
  return query;
}

class RecordStream {
 public:
  RecordStream(const Document& document, const std::string& path, const Fields& fields, std::size_t batch_rows,
               Place place, bool checks)
      : reader_(new RecordReader(document, query_of(path, fields), batch_rows), {false}),
        thread_(&RecordReader::run, reader_.get(), place, checks) {}
  RecordStream(const RecordStream&) = delete;
  RecordStream& operator=(const RecordStream&) = delete;
  ~RecordStream() { close(); }

  /// Returns the validity bits, the offsets and the text of each field. After the last batch, there are no fields.
  nb::list next() {
    if (getpid() != process_) throw std::runtime_error("a forked child cannot read its parent's stream of records");
    nb::list columns;
    for (StringColumn& column : make_at({}, [this] { return reader_->queue.pop(); })) {
      columns.append(nb::make_tuple(own_in_numpy<std::uint8_t>(std::move(column.validity)),
                                    own_in_numpy<std::int64_t>(std::move(column.offsets)),
                                    take_as_numpy<std::uint8_t>(column.text)));
    }
    return columns;
  }

  nb::list notes() const {
    nb::list all;
    for (const std::string& note : reader_->queue.notes()) all.append(string_of(note, "backslashreplace"));
    return all;
  }

  void close() {
    std::thread thread = std::move(thread_);
    if (!thread.joinable()) return;
    const WithoutGil released;
    if (getpid() == process_ && reader_->queue.close()) return thread.join();
    // The thread is stuck in a read, and needs its reader for as long as that lasts, or it is another process's.
    reader_->abandoned_thread = std::move(thread);
    reader_.get_deleter().is_in_use = true;
  }

 private:
  struct DeleteUnlessInUse {
    bool is_in_use;
    void operator()(RecordReader* reader) const {
      if (!is_in_use) delete reader;
    }
  };

  std::unique_ptr<RecordReader, DeleteUnlessInUse> reader_;
  std::thread thread_;
  pid_t process_ = getpid();
};

}  // namespace

void bind_records(nb::module_& module) {
  nb::class_<RecordStream>(module, "RecordStream")
      .def(nb::init<const Document&, const std::string&, const Fields&, std::size_t, Place, bool>())
      .def("next", &RecordStream::next)
      .def("notes", &RecordStream::notes)
      .def("close", &RecordStream::close);
}

}  // namespace breakeven::python
