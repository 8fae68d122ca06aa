#include "harness/cli/main.hpp"

#include "datasets/command.hpp"
#include "impls/recode/workload.hpp"
#include "impls/segment/workload.hpp"
#include "impls/ssi/workload.hpp"
#include "impls/tfidf/workload.hpp"
#include "impls/xml/workload.hpp"

int main(int argc, char** argv) {
  breakeven::Workloads workloads;
  workloads.push_back(breakeven::recode::make_workload());
  workloads.push_back(breakeven::tfidf::make_workload());
  workloads.push_back(breakeven::ssi::make_workload());
  workloads.push_back(breakeven::segment::make_workload());
  workloads.push_back(breakeven::xml::make_workload());
  breakeven::Commands commands;
  commands.push_back(breakeven::datasets::make_data_command());
  return breakeven::run_main(argc, argv, workloads, std::move(commands));
}
