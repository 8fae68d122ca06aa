#pragma once

/// The steady clock runs on while a process is stopped, as by Ctrl-Z or by a scheduler that suspends a job. A stop
/// cannot always be caught, but the SIGCONT that ends it can.
namespace breakeven {

/// Starts counting. A program that needs SIGCONT for more gives what its handler would do as `also`.
void count_stops(void (*also)() = nullptr);

/// A stretch of time held a stop if this differs between its ends.
unsigned stops_so_far();

}  // namespace breakeven
