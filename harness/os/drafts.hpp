#pragma once

#include <filesystem>

/// A draft is a file or a folder that must not outlive the process. Its owner removes it in the ordinary course of
/// things. The list that is kept here is for the endings that run no destructor: a signal, or a library's exit().
namespace breakeven {

/// While one exists, a signal that would end the process waits. Keep it briefly. It may be nested.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

/// Create the draft and list it under one Uninterrupted, so that no signal comes between the two.
void list_draft(const std::filesystem::path& path);
void unlist_draft(const std::filesystem::path& path);

/// Removes every listed draft, with all that it holds.
void remove_drafts();

/// For a program's main function: SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGPIPE remove the drafts, and then end the
/// process as they would have. A signal that is ignored, as SIGHUP is under nohup, stays ignored.
void remove_drafts_on_signals();

}  // namespace breakeven
