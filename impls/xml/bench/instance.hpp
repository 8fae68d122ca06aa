#pragma once

#include "harness/measure/ranks.hpp"
#include "impls/xml/bench/check.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {

inline constexpr const char* document_file = "document.xml";

/// What one case works on, and what must come of it.
struct Job {
  std::string_view text;
  const Tree* reference;
  Work work;
  /// Holds the input files in the files scope, and is empty in the others.
  std::filesystem::path folder;
};

Options options_of(const Case& c);

/// A variant that runs in this process.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Runs off the clock, before each parse of `text`.
  virtual void prepare(std::string_view /*text*/) {}
  virtual Tree& parse(std::string_view text) = 0;
  virtual Tree& parse_file(const std::filesystem::path& path);
};

std::unique_ptr<Engine> make_engine(const Case& c);
std::unique_ptr<Engine> make_expat_engine();
/// In a build without pugixml, this throws, and the obstacle says why.
std::unique_ptr<Engine> make_pugixml_engine();
std::string pugixml_obstacle();

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job);
std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream);
void run_ranks(const OutsideRequest& request);

}  // namespace breakeven::xml
