#include "impls/xml/tool/dump.hpp"

#include <fmt/format.h>

#include "harness/runtime/parallel.hpp"
#include "harness/tool/notes.hpp"
#include "impls/xml/core/causes.hpp"
#include "impls/xml/query/content.hpp"

namespace breakeven::xml {
namespace {

/// The lines of a run of elements, up to the first fault.
class alignas(64) Lines {
 public:
  void write(const Part& part, std::size_t first, std::size_t count) {
    json.clear();
    for (std::size_t i = first; i < first + count; ++i) {
      const std::size_t whole_lines = json.size();
      try {
        write_line(part, part.tree.elements[i], part.tree.first_element + i);
      } catch (const Fault&) {
        json.resize(whole_lines);
        fault = std::current_exception();
        return;
      }
    }
  }

  std::string json;
  std::exception_ptr fault;
  TextDecoder decoder;

 private:
  void write_number(std::uint64_t number) {
    const fmt::format_int digits(number);
    json.append(digits.data(), digits.size());
  }

  void write_name(std::string_view name, std::uint64_t offset) {
    require_utf8(name, offset);
    json += '"';
    append_escaped(name, json);
    json += '"';
  }

  void write_line(const Part& part, const Element& element, std::uint64_t id) {
    json += "{\"id\":";
    write_number(id);
    json += ",\"parent\":";
    element.parent == no_parent ? void(json += "null") : write_number(element.parent);
    json += ",\"name\":";
    write_name(part.piece.name_of(element), element.offset + 1);
    json += ",\"attributes\":{";
    names_.clear();
    for (const Attribute& attribute : part.tree.attributes_of(element)) {
      if (!names_.empty()) json += ',';
      write_name(names_.emplace_back(part.piece.slice(attribute.name, attribute.name_size)), attribute.name);
      json += ":\"";
      decoder.append_json(part, attribute.value, attribute.value_size, Span::value, json);
      json += '"';
    }
    json += "}}\n";
    refuse_duplicates(part.piece);
  }

  /// A reader of the JSON would lose one of the two.
  void refuse_duplicates(const Piece& piece) {
    std::sort(names_.begin(), names_.end(),
              [](auto a, auto b) { return a.size() != b.size() ? a.size() < b.size() : a < b; });
    if (const auto twin = std::adjacent_find(names_.begin(), names_.end()); twin != names_.end()) {
      throw Fault(piece.offset + (std::max(twin[0].data(), twin[1].data()) - piece.text.data()),
                  "duplicate attribute " + abbreviated(*twin));
    }
  }

  std::vector<std::string_view> names_;
};

class Dump final : public Printer {
 public:
  explicit Dump(int threads) : Printer(print_now, threads), runs_(4 * threads) {}

  void add(const Part& part) override {
    constexpr std::size_t run_elements = 1024;
    const std::size_t elements = part.tree.elements.size();
    for (std::size_t done = 0; done < elements; done += runs_.size() * run_elements) {
      const std::size_t batch = std::min(elements - done, runs_.size() * run_elements);
      const std::size_t runs = output_
                                   .format(divide_up(batch, run_elements),
                                           [&](std::size_t run, std::string& text) {
                                             runs_[run].write(part, done + run * run_elements,
                                                              std::min(run_elements, batch - run * run_elements));
                                             text.swap(runs_[run].json);
                                           })
                                   .size();
      for (std::size_t run = 0; run < runs; ++run) {
        note_entity(runs_[run].decoder.kept_entity());
        if (!runs_[run].fault) continue;
        output_.send(run + 1);
        std::rethrow_exception(runs_[run].fault);
      }
      output_.send(runs);
    }
  }

 private:
  std::vector<Lines> runs_;
};

}  // namespace

std::unique_ptr<Printer> make_dump(int threads) { return std::make_unique<Dump>(threads); }

}  // namespace breakeven::xml
