// A program that uses MPI itself, and lends some of its ranks to the library. test_mpi.py reads what it prints.
#include <mpi.h>

#include <cstdio>

#include "harness/mpi/message.hpp"
#include "impls/xml/cluster.hpp"

using namespace breakeven;

namespace {

int job_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void say(const std::string& line) {
  std::printf("%s\n", line.c_str());
  std::fflush(stdout);
}

template <class... Communicator>
void say_refusal(Communicator... communicator) {
  try {
    const World world{communicator...};
  } catch (const InputError& error) {
    say(error.what());
  }
}

/// The root of the even ranks' document has 100 children, and that of the odd ranks' has 200.
void work_in(const World& world) {
  const int first = broadcast(world, job_rank());
  say(std::to_string(job_rank()) + " is " + std::to_string(world.rank()) + " of " + std::to_string(world.size()) +
      ", after " + std::to_string(first) + ", on host " + std::to_string(world.host()));

  std::string text = "<r>";
  for (int child = 0; child < 100 * (first + 1); ++child) text += "<a b='c'>d</a>";
  text += "</r>";
  for (const xml::Method method : {xml::Method::tuned, xml::Method::paper}) {
    const auto cluster = xml::make_cluster(world, {.method = method});
    cluster->parse(xml::source_of(text), true);
    const xml::Tree tree = cluster->gather();
    if (world.rank() == 0) say(std::to_string(first) + " has " + std::to_string(tree.elements.size()) + " elements");
  }
}

/// The even and the odd ranks work apart, while a message of the caller's is under way on the same communicator.
void lend_groups() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, job_rank() % 2, job_rank(), &group);
  const int sent = 1000 + job_rank();
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Isend(&sent, 1, MPI_INT, 0, 0, group, &sending);

  work_in(World(MPI_Comm_c2f(group)));

  int size = 0;
  MPI_Comm_size(group, &size);
  for (int from = 0; job_rank() < 2 && from < size; ++from) {
    int received = 0;
    MPI_Recv(&received, 1, MPI_INT, from, 0, group, MPI_STATUS_IGNORE);
    say(std::to_string(job_rank()) + " got " + std::to_string(received));
  }
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  MPI_Comm_free(&group);
  MPI_Finalize();
}

void keep_own_lifetime() {
  say_refusal(0);
  MPI_Init(nullptr, nullptr);
  say_refusal(MPI_Comm_c2f(MPI_COMM_NULL));
  World().barrier();
  const World outlives_mpi(MPI_Comm_c2f(MPI_COMM_SELF));
  say("the caller finalises");
  MPI_Finalize();
  say_refusal();
}

}  // namespace

int main(int /*count*/, char** arguments) {
  std::string_view(arguments[1]) == "groups" ? lend_groups() : keep_own_lifetime();
}
