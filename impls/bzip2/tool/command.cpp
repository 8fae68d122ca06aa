#include "impls/bzip2/tool/command.hpp"

#include <unistd.h>

#include "datasets/io/input.hpp"
#include "harness/os/files.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "impls/bzip2/files/reader.hpp"

namespace breakeven::bzip2 {
namespace {

class Bzip2Tool final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        "bzip2",
        "Decompress a bzip2 file of any size, and check all its CRCs",
        "breakeven bzip2 dump.xml.bz2 --out dump.xml\n"
        "  breakeven bzip2 dump.xml.bz2 | grep -c '<page>'",
        {{"FILE", &path_, "The compressed file, which is kept (default: standard input, which is also -)"},
         {"--out", &out_, "The file for the text, which appears only if all is sound (default: print it)", "FILE"}}};
    usage.is_tool = true;
    engine_.add_to(usage.options);
    return usage;
  }

  int run() override {
    index_of("variant", engine_.variant(), {"tuned"});
    const int threads = engine_.threads();
    if (path_.empty() && isatty(STDIN_FILENO) != 0) throw InputError("name a FILE, or pipe one in");
    if (path_.empty()) path_ = "-";
    const bool prints = out_.empty() || out_ == "-";
    if (!prints) refuse_overwriting(out_, {path_});
    datasets::Stream source = datasets::open_unless_output(path_);
    std::optional<AtomicFile> file;
    if (!prints) file.emplace(out_);

    const JobProgress progress([this] { return size_on_disk(path_); }, prints);
    const Backend backend = engine_.choose_backend([this] { return size_on_disk(path_); });
    Reader reader(std::move(source), {.backend = backend, .threads = threads}, engine_.device(),
                  Reader::Padding::refused);
    for (std::string_view text; !(text = reader.next()).empty();) {
      prints ? print_now(text) : file->write(bytes_of(text));
    }
    if (file) file->commit();
    return exit_code::done;
  }

 private:
  std::string path_;
  std::string out_;
  EngineFlags engine_{{.variants = {"tuned"}, .variants_help = "tuned", .gpu_from = gpu_pays_for_host_from}};
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<Bzip2Tool>(); }

}  // namespace breakeven::bzip2
