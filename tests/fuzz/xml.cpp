// Every CPU parser must judge a document as the reference does, and give expat's tree if expat accepts it.
#include "impls/xml/careful.hpp"
#include "impls/xml/workload_instance.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/impls/xml/outcome.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace xml;
  const auto outcome = [&](auto& parser, const auto& what) {
    return outcome_of([&](std::string_view) -> const Tree& { return parser.parse(what); }, input);
  };
  static Parser reference(make_reference_scanner());
  static const auto expat = make_expat_engine();
  const std::string expected = outcome(reference, input);
  // Offsets refer to the expanded text, where there is one. Flaws in entities are found by expat itself.
  const bool is_refused = expected.starts_with("error");
  const std::string expanded = is_refused ? "" : reference.parse(input).expanded;
  if (!is_refused || input.find("<!ENTITY") == std::string::npos) {
    const std::string oracle = outcome(*expat, expanded.empty() ? input : std::string_view(expanded));
    require(oracle.starts_with("error") || oracle == expected, "the reference gives expat's tree");
  }

  static std::array parsers{Parser(Options{}), Parser({.method = Method::paper}),
                            Parser({.backend = Backend::omp, .threads = 2, .chunk_bytes = 64}),
                            Parser({.backend = Backend::omp, .method = Method::paper, .threads = 2, .task_tags = 3})};
  for (Parser& parser : parsers) require(outcome(parser, input) == expected, "each parser agrees with the reference");
  static Parser streaming({.piece_bytes = 64});
  require(outcome(streaming, source_of(input)) == expected, "streaming agrees with the reference");
}
