#pragma once

#include "harness/measure/ranks.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {

inline constexpr const char* document_file = "document.xml";

/// What one case works on, and what must come of it.
struct Job {
  std::string_view text;
  /// In the files scope, this holds the text.
  std::filesystem::path file;
  const Tree* reference;
  Work work;
};

Options options_of(const Case& c);
Check judge(const Tree& tree, const Tree& reference);

/// For a process of its own, which hands its tree to the harness.
void write_tree(const Tree& tree, const std::filesystem::path& path);
Tree read_tree(const std::filesystem::path& path);

/// A variant that runs in this process.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Untimed, before each parse of `text`.
  virtual void prepare(std::string_view /*text*/) {}
  virtual Tree& parse(std::string_view text) = 0;
  virtual Tree& parse_file(const std::filesystem::path& path);
};

std::unique_ptr<Engine> make_engine(const Case& c);
std::unique_ptr<Engine> make_expat_engine();
/// The obstacle says why this build lacks it.
std::unique_ptr<Engine> make_pugixml_engine();
std::string pugixml_obstacle();

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job);
std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream);
void run_ranks(const OutsideRequest& request);

}  // namespace breakeven::xml
