#include "harness/cli/main.hpp"

#include "datasets/catalogue/command.hpp"
#include "impls/bzip2/files/reader.hpp"
#include "impls/plugins.hpp"  // CMake writes it, from the lines below
#include "impls/xml/query/wiki_pages.hpp"

int main(int argc, char** argv) {
  using namespace breakeven;
  Workloads workloads;
  Commands commands;
  commands.push_back(datasets::make_data_command());
  const auto add = [&](std::unique_ptr<Workload> workload, std::unique_ptr<Command> tool) {
    workloads.push_back(std::move(workload));
    commands.push_back(std::move(tool));
  };

  // CMake builds the folder that each line names.
  add(recode::make_workload(), recode::make_tool());
  add(tfidf::make_workload(), tfidf::make_tool());
  add(ssi::make_workload(), ssi::make_tool());
  add(segment::make_workload(), segment::make_tool());
  add(xml::make_workload(), xml::make_tool());
  add(bzip2::make_workload(), bzip2::make_tool());

  bzip2::read_all_input_through_engine();
  xml::read_wiki_exports_through_parser();
  return run_main(argc, argv, workloads, std::move(commands));
}
