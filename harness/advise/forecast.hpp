#pragma once

#include "harness/advise/trial.hpp"

/// From the sizes that were measured to the size of a job.
namespace breakeven {

/// Going beyond the largest of the trials takes another of at most half its size.
bool can_forecast(const std::vector<const Trial*>& trials, double size);

/// False while a side's fixed costs outweigh the rest. Its times then rise with threads that start and tables that
/// fill, which says little of a large job: forecasts from 8 MB were up to 29 times too long.
bool has_outgrown_start(const std::vector<const Trial*>& trials, Setup setup, Backend side);

/// Turns a size into the amount that a side's time rises with, in a straight line.
using Growth = std::function<double(Backend side, double size)>;

/// The best CPU timing and the GPU's at `size`, from the one or more trials that trials_of() gives for the setup.
/// Between two trials the times lie on a straight line. Beyond the largest, they go on along the line from a trial of
/// at most a quarter of its size, which keeps the fixed costs apart from those that grow.
Trial forecast(const std::vector<const Trial*>& trials, Setup setup, double size, const Growth& growth = {});

/// Revises the times of a forecast for a job that lies beyond `level`, the forecast for the size at which training
/// stops growing. From there on only reading grows. The host reads for both sides, so both get the lesser of their two
/// rises.
void level_off_training(Trial& job, const Trial& level);

/// How far off a time may be that is extrapolated to `reach` times the largest measured size, if it may be off by
/// `factor` for each 16 times.
double extrapolation_doubt(double reach, double factor);

/// One side's command on the whole of a user's sample: on the sample as it is, and on its contents as plain text.
struct ReadingTimes {
  MedianEstimate given;
  MedianEstimate plain;

  /// What the sample's compression and format cost, or zero.
  MedianEstimate extra() const;

  /// Turns the time for a job in plain text into that for files like the sample. The job is `samples` times as large.
  MedianEstimate apply(const MedianEstimate& seconds, double samples) const;
};

}  // namespace breakeven
