#pragma once

#include "harness/tool/output_folder.hpp"

namespace breakeven {

/// True if the file is a page whose title starts with `title`.
bool has_title(const std::filesystem::path& page, const std::string& title);

/// The files that a report writes beside its folder of figures.
Names report_file_names();

/// True if the folder has a run.json that this program wrote.
bool holds_run(const std::filesystem::path& folder);

/// Which files a report, or a page that sets several side by side, may replace: those of an earlier one.
OutputRules report_rules();

}  // namespace breakeven
