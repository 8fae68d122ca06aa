#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "harness/os/drafts.hpp"
#include "harness/os/lock_file.hpp"
#include "harness/store/csv_cell.hpp"
#include "harness/store/privacy.hpp"
#include "harness/tool/output_folder.hpp"
#include "tests/support.hpp"

namespace breakeven {
namespace {

namespace fs = std::filesystem;
using testing::refuses;

Names listing(const fs::path& folder) {
  Names names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

/// Runs `work` in a child that handles signals as the program does. Returns the signal that ended it, or zero.
int signal_that_ends(const ScratchFolder& folder, const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(number, SIG_DFL);
    unlist_draft(folder.path());  // it is the parent's
    remove_drafts_on_signals();
    try {
      work();
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(outputs)

BOOST_AUTO_TEST_CASE(a_signal_removes_drafts_scratch_folders_and_locks) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    const ScratchFolder folder;
    const auto work = [&] {
      write_atomically(folder.path() / "file", "old");
      AtomicFile file(folder.path() / "file");
      file.write(bytes_of("half"));
      const LockFile lock(folder.path() / "lock");
      const ScratchFolder scratch(folder.path());
      make_folder(scratch.path() / "inner");
      for (int i = 0; i < 300; ++i) write_file(scratch.path() / "inner" / std::to_string(i), {});
      fs::create_directory_symlink(folder.path(), scratch.path() / "link");
      if (listing(folder.path()).size() == 4) std::raise(number);
    };
    BOOST_TEST(signal_that_ends(folder, work) == number);
    BOOST_TEST(listing(folder.path()) == Names{"file"});
    BOOST_TEST(read_file(folder.path() / "file") == "old");
  }
}

BOOST_AUTO_TEST_CASE(a_signal_waits_for_an_uninterrupted_step) {
  const ScratchFolder folder;
  const auto work = [&] {
    {
      const Uninterrupted guard;
      std::raise(SIGTERM);
      write_atomically(folder.path() / "within", "");
    }
    write_atomically(folder.path() / "after", "");
  };
  BOOST_TEST(signal_that_ends(folder, work) == SIGTERM);
  BOOST_TEST(listing(folder.path()) == Names{"within"});
}

BOOST_AUTO_TEST_CASE(a_lock_has_one_holder_and_leaves_no_file) {
  const ScratchFolder folder;
  const fs::path path = folder.path() / "lock";
  write_file(path, {});  // as a killed holder leaves it
  {
    const LockFile first(path);
    BOOST_TEST(first.is_held());
    BOOST_TEST(!LockFile(path).is_held());
  }
  BOOST_TEST(fs::is_empty(folder.path()));
}

BOOST_AUTO_TEST_CASE(a_commit_that_fails_halfway_restores_the_earlier_output) {
  const ScratchFolder folder;
  for (const char* name : {"a", "b"}) write_atomically(folder.path() / name, "old");
  {
    // The third name is the first again, which is gone when its turn comes.
    OutputFolder output(folder.path(), {{"a", "b", "./a"}, [](const fs::path&) { return true; }});
    output.write("a", [](AtomicFile& file) { file.write(bytes_of("new")); });
    BOOST_TEST(refuses([&] { output.commit(); }, "cannot replace"));
  }
  BOOST_TEST(listing(folder.path()) == Names({"a", "b"}));
  BOOST_TEST(read_file(folder.path() / "a") == "old");
}

BOOST_AUTO_TEST_CASE(no_cell_is_a_formula_and_numbers_stay_numbers) {
  const std::vector<std::pair<std::string, std::string>> cells{{"=1+1", "'=1+1"},
                                                               {"-2+3", "'-2+3"},
                                                               {"\x01 +A1", "'\x01 +A1"},
                                                               {"@SUM(1,2)", "\"'@SUM(1,2)\""},
                                                               {"a;=1", "\"a;=1\""},
                                                               {"-inf", "'-inf"},
                                                               {"-2", "-2"},
                                                               {"-1.5e-3", "-1.5e-3"}};
  for (const auto& [text, cell] : cells) BOOST_TEST(csv_cell(text) == cell);
}

BOOST_AUTO_TEST_CASE(no_part_of_a_home_folder_is_recorded) {
  const std::vector<std::pair<std::string, std::string>> arguments{
      {"../home/ann/c.txt", "c.txt"},
      {"home/ann/my data/c.txt", "c.txt"},
      {"--input=../../Users/ann/c.txt", "--input=c.txt"},
      {"/home/ann", "~"},
      {"/mnt/home/ann/x/../", "~"},
      {"--set=dictionary=ik,../home/ann/d.txt", "--set=dictionary=ik,d.txt"},
      {"tag=/home/ann", "tag=~"},
      {"origin/main", "origin/main"},
      {"0/4", "0/4"}};
  for (const auto& [given, kept] : arguments) BOOST_TEST(without_folders(Names{given}).front() == kept);
  BOOST_TEST(without_folders(std::string("cannot read ../home/ann/x/y.csv:3")) == "cannot read y.csv:3");
  BOOST_TEST(without_homes("-O3 -I/home/ann/include at 3 GB/s") == "-O3 -I~/include at 3 GB/s");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven
