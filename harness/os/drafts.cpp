#include "harness/os/drafts.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace breakeven {
namespace {

// A signal handler may neither wait for a mutex nor allocate. So the list is guarded by a flag, and a handler that
// finds the flag taken leaves its work to the thread that holds it.
std::atomic_flag is_list_taken;
std::atomic<int> waiting_signal = 0;
thread_local int nesting = 0;
// Never freed, since a signal may come while static objects are destroyed.
std::vector<std::string>* drafts = nullptr;

/// As std::filesystem::remove_all, but from system calls alone, which a signal handler may make.
void remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 2048> entries{};
  for (long size = 0; (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + offset);
      const std::string_view inner = entry->d_name;
      if (inner != "." && inner != "..") remove_tree(folder, entry->d_name);
      offset += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

void remove_listed() {
  if (drafts == nullptr) return;
  for (const std::string& path : *drafts) remove_tree(AT_FDCWD, path.c_str());
}

/// The flag is never given back, so that no other thread can start or finish a file in the meantime.
void obey_waiting_signal() {
  const int number = waiting_signal;
  if (number == 0 || is_list_taken.test_and_set()) return;
  remove_listed();
  std::signal(number, SIG_DFL);
  std::raise(number);
  _exit(128 + number);  // the first process of a container does not die of its own signal
}

}  // namespace

Uninterrupted::Uninterrupted() {
  if (nesting++ > 0) return;
  while (is_list_taken.test_and_set()) std::this_thread::yield();
}

Uninterrupted::~Uninterrupted() {
  if (--nesting > 0) return;
  is_list_taken.clear();
  obey_waiting_signal();
}

void list_draft(const std::filesystem::path& path) {
  const Uninterrupted guard;
  if (drafts == nullptr) drafts = new std::vector<std::string>;
  drafts->push_back(path);
}

void unlist_draft(const std::filesystem::path& path) {
  const Uninterrupted guard;
  if (drafts != nullptr) std::erase(*drafts, path.native());
}

void remove_drafts() {
  const Uninterrupted guard;
  remove_listed();
}

void remove_drafts_on_signals() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART | SA_NODEFER;
  action.sa_handler = [](int number) {
    waiting_signal = number;
    obey_waiting_signal();
  };
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    if (before.sa_handler == SIG_DFL) sigaction(number, &action, nullptr);
  }
}

}  // namespace breakeven
