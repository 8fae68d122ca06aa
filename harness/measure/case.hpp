#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/measure/description.hpp"

namespace breakeven {

class Workload;
using Workloads = std::vector<std::unique_ptr<Workload>>;

/// A data set's name taken apart: `wikispeedia*200` is that set, 200 times over. A user's file is `input/NAME`.
struct DatasetName {
  std::string base;
  std::size_t repeats = 1;

  /// Throws unless the workload has such a set.
  static DatasetName parse(const Description& description, std::string_view text);
  bool is_user_input() const { return base == "input" || base.starts_with("input/"); }
  std::string text() const;
};

/// One thing to measure.
struct Case {
  const Workload* workload;
  const Variant* variant;
  Scope scope;
  DatasetName dataset;
  /// A value for each axis that applies, and for no other.
  std::map<std::string, Value> values;

  Backend backend() const { return variant->backend; }
  bool applies(const Axis& axis) const;
  /// False if another axis's value makes this one moot.
  bool needs(const Axis& axis) const;
  bool is_pageable() const { return word("host_memory") == "pageable"; }
  bool reads_as_given() const { return values.contains(reads_axis_name) && word(reads_axis_name) == "given"; }
  bool runs_outside() const { return scope == Scope::cold || scope == Scope::command || variant->command; }

  /// A numeric axis's value. Zero if the axis holds a word such as "auto", or does not apply. These three throw
  /// std::logic_error for an axis that the workload has not declared.
  double number(const std::string& axis) const;
  std::size_t count(const std::string& axis) const { return static_cast<std::size_t>(number(axis)); }
  /// A word or text axis's value. Empty if the axis does not apply.
  std::string word(const std::string& axis) const;

  /// The CPU threads that it may use.
  int threads() const;

  /// WORKLOAD:BACKEND:VARIANT:SCOPE:DATASET, then :AXIS=VALUE for each axis that is not at its single default.
  std::string id() const;
  /// What names it on a command line: its id, in which a workload in Python has its file in place of its name.
  std::string as_target() const;
  /// The id of its input alone. Cases that agree on it form a group.
  std::string input_id() const;
};

/// `name` may also be the path of a workload in Python.
const Workload& find_workload(const Workloads& workloads, std::string_view name);

/// The reverse of Case::id. Axes that the id leaves out take their defaults at `scale`.
Case parse_case(const Workloads& workloads, std::string_view id, Scale scale = Scale::quick);

}  // namespace breakeven
