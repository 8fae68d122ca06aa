#include "harness/gate/summary.hpp"

#include <fmt/format.h>

#include "harness/measure/command.hpp"
#include "harness/runtime/quantity.hpp"
#include "harness/store/table.hpp"

namespace breakeven {
namespace {

std::string_view unit_of(const Comparison& comparison) {
  return unit_names.at(static_cast<std::size_t>(comparison.unit));
}

std::string evidence_of(const Comparison& comparison) {
  if (comparison.unit == Unit::pair)
    return fmt::format("{} pair{}", comparison.base_units, comparison.base_units == 1 ? "" : "s");
  return fmt::format("{}+{} {}", comparison.base_units, comparison.new_units, unit_of(comparison));
}

std::string call_for_processes(const Comparison& comparison, bool is_foreign) {
  const std::size_t needed = comparison.processes_needed;
  const std::string remedy =
      is_foreign
          ? fmt::format(
                "run each side {} times in turns, into a folder of files for each, or use 'breakeven ab --adapter'",
                needed)
          : fmt::format("measure both with 'run --processes {}', or use 'breakeven ab'", needed);
  return fmt::format("A single process can be slow by chance. It takes {} processes a side, or more, to decide: {}.",
                     needed, remedy);
}

std::string remark_on(const Finding& finding) {
  Names remarks = finding.notes;
  if (const auto& growth = finding.growth) {
    remarks.push_back(fmt::format("the phase '{}' grew from {} to {}", growth->phase,
                                  format_seconds(growth->base_seconds), format_seconds(growth->new_seconds)));
  }
  if (finding.comparison && finding.comparison->gross && finding.verdict != Verdict::undecided)
    remarks.emplace_back(finding.comparison->unit == Unit::pair ? "judged by its size alone"
                                                                : "judged by its fastest repetitions");
  if (!finding.accepted.empty()) remarks.push_back("accepted: " + finding.accepted);
  return join(remarks, "; ");
}

std::map<Verdict, std::size_t> counts_of(const Findings& findings) {
  std::map<Verdict, std::size_t> counts;
  for (const Finding& finding : findings.cases) ++counts[finding.verdict];
  return counts;
}

std::string conclusion_of(const Findings& findings) {
  Names counts;
  for (const auto& [verdict, count] : counts_of(findings))
    counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  if (const auto accepted =
          std::ranges::count_if(findings.cases, [](const Finding& each) { return !each.accepted.empty(); })) {
    counts.back() += fmt::format(" ({} accepted)", accepted);
  }
  if (!findings.compared_any()) counts.insert(counts.begin(), "nothing was compared");
  return fmt::format("{}: {}", outcome_name(findings.exit_code()), join(counts));
}

/// What would settle a comparison that is undecided.
Names advice_on(const Finding& finding, bool is_foreign) {
  const Comparison& comparison = finding.comparison.value();
  if (comparison.unit == Unit::pair)
    return {
        "A larger --budget gives more pairs, and narrower intervals. A change close to the threshold may stay "
        "undecided."};
  Names advice;
  if (comparison.processes_needed > 0) advice.push_back(call_for_processes(comparison, is_foreign));
  if (finding.disturbed)
    advice.emplace_back(
        "Measure the disturbed cases again on a quiet machine, or use 'breakeven ab', which needs none.");
  if (!advice.empty()) return advice;
  return {fmt::format(
      "Runs that were made apart differ by chance. 'breakeven ab' cancels that; {} runs for each side help.",
      is_foreign ? "more" : "'run --processes' and a folder of")};
}

/// Cautions, why cases were skipped, and what would settle the undecided.
Names footnotes_of(const Findings& findings) {
  std::map<std::string, std::size_t> skips;
  Names advice;
  for (const Finding& finding : findings.cases) {
    if (finding.verdict == Verdict::skipped) ++skips[remark_on(finding)];
    if (finding.verdict != Verdict::undecided || !finding.comparison || !finding.accepted.empty()) continue;
    for (const std::string& line : advice_on(finding, findings.is_foreign)) add_once(advice, line);
  }
  Names lines = findings.cautions;
  for (const auto& [reason, count] : skips) lines.push_back(fmt::format("{} skipped: {}", count, reason));
  lines.insert(lines.end(), advice.begin(), advice.end());
  return lines;
}

std::vector<Names> rows_of(const Findings& findings) {
  std::vector<Names> rows{{"verdict", "ratio", "95% interval", "threshold", "base", "new", "evidence", "case", "note"}};
  const auto time = [](const std::optional<double>& seconds) { return seconds ? format_seconds(*seconds) : ""; };
  for (const Finding& finding : findings.cases) {
    if (finding.verdict == Verdict::skipped) continue;
    const auto& found = finding.comparison;
    rows.push_back({std::string(name_of(finding.verdict)), found ? fmt::format("{:.3f}", found->ratio) : "",
                    found ? fmt::format("{:.3f} to {:.3f}", found->low, found->high) : "",
                    found ? fmt::format("{:.4g}%", 100 * finding.threshold) : "", time(finding.base_seconds),
                    time(finding.new_seconds), found ? evidence_of(*found) : "", finding.id, remark_on(finding)});
  }
  return rows;
}

std::string sides_of(const Findings& findings) {
  return fmt::format("Base {}, new {}, on {}", findings.base, findings.candidate, findings.machine);
}

std::string as_text(const Findings& findings) {
  std::string text = fmt::format("{}\n{}", plain_text(sides_of(findings)), text_table(rows_of(findings)));
  for (const std::string& line : footnotes_of(findings)) text += plain_text(line) + "\n";
  return text + conclusion_of(findings) + "\n";
}

std::string as_markdown(const Findings& findings) {
  std::string text = fmt::format("### {}\n\n{}. A ratio is new time over base time.\n\n{}", conclusion_of(findings),
                                 markdown_text(sides_of(findings)), markdown_table(rows_of(findings)));
  for (const std::string& line : footnotes_of(findings)) text += fmt::format("\n{}\n", markdown_text(line));
  return text;
}

Json json_of(const Finding& finding) {
  const auto or_null = [](const std::optional<double>& value) { return value ? Json(*value) : Json(); };
  const Comparison found = finding.comparison.value_or(Comparison{});
  Json json = {{"ratio", found.ratio},
               {"low", found.low},
               {"high", found.high},
               {"p_value", found.p_value},
               {"level", found.level},
               {"unit", unit_of(found)},
               {"base_units", found.base_units},
               {"new_units", found.new_units},
               {"allowance", found.allowance},
               {"gross", found.gross},
               {"processes_needed", found.processes_needed > 0 ? Json(found.processes_needed) : Json()},
               {"disturbed", finding.disturbed}};
  if (!finding.comparison) {
    for (Json& value : json) value = nullptr;
  }
  json.update({{"case", finding.id},
               {"base_case", finding.base_id.empty() ? Json() : Json(finding.base_id)},
               {"verdict", name_of(finding.verdict)},
               {"threshold", finding.threshold},
               {"base_s", or_null(finding.base_seconds)},
               {"new_s", or_null(finding.new_seconds)},
               {"phase", finding.growth ? Json(finding.growth->phase) : Json()},
               {"accepted", finding.accepted.empty() ? Json() : Json(finding.accepted)},
               {"note", remark_on(finding)}});
  return json;
}

std::string as_json(const Findings& findings) {
  Json json = {{"format_version", comparison_format_version},
               {"base", findings.base},
               {"new", findings.candidate},
               {"machine", findings.machine},
               {"exit_code", findings.exit_code()},
               {"conclusion", conclusion_of(findings)},
               {"cautions", findings.cautions},
               {"cases", Json::array()}};
  for (const Finding& finding : findings.cases) json["cases"].push_back(json_of(finding));
  return json_text(json, 1) + "\n";
}

/// A case fails its test exactly if it keeps the exit code from being 0.
std::string as_junit(const Findings& findings) {
  std::map<std::string, std::size_t> counts;
  std::string tests;
  const auto add = [&](const std::string& name, double seconds, const std::string& element,
                       const std::string& message) {
    ++counts[element];
    ++counts["all"];
    tests += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.9f}">)", xml_text(split(name, ':').front()),
                         xml_text(name), seconds);
    if (!element.empty()) tests += fmt::format(R"(<{} message="{}"/>)", element, xml_text(message));
    tests += fmt::format("<system-out>{}</system-out></testcase>\n", xml_text(message));
  };
  for (const Finding& finding : findings.cases) {
    std::string message(name_of(finding.verdict));
    if (const auto& found = finding.comparison)
      message += fmt::format(": ratio {:.3f} ({:.3f} to {:.3f})", found->ratio, found->low, found->high);
    if (const std::string remark = remark_on(finding); !remark.empty()) message += "; " + remark;
    const int code = findings.exit_code_of(finding);
    const bool unjudged = finding.verdict == Verdict::skipped || finding.verdict == Verdict::undecided;
    add(finding.id, finding.new_seconds.value_or(0),
        code == exit_code::case_failed ? "error"
        : code != exit_code::done      ? "failure"
        : unjudged                     ? "skipped"
                                       : "",
        message);
  }
  if (!findings.compared_any()) add("comparison", 0, "error", "nothing was compared");
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="breakeven" tests="{}" failures="{}" errors="{}" skipped="{}">
{}  </testsuite>
</testsuites>
)",
                     counts["all"], counts["failure"], counts["error"], counts["skipped"], tests);
}

}  // namespace

std::string_view outcome_name(int code) {
  return code == exit_code::done ? "Passed" : code == exit_code::undecided ? "Undecided" : "Failed";
}

std::string summarise(const Findings& findings, SummaryFormat format) {
  constexpr std::array writers{as_text, as_markdown, as_json, as_junit};
  return writers.at(static_cast<std::size_t>(format))(findings);
}

}  // namespace breakeven
