// Times as the CF conventions store them: numbers of "hours since 1900-1-1".

#ifndef NP_IO_CF_TIME_H_
#define NP_IO_CF_TIME_H_

#include <string_view>

#include "absl/status/statusor.h"

namespace np {

struct CfTime {
  static absl::StatusOr<CfTime> Parse(std::string_view units,
                                      std::string_view calendar);

  // Whether it is a million years or more from 1970, and so not for `Days`.
  bool IsTooFar(double value) const;

  // Since 1970, to the real date of the same name if `real_dates`, and else in
  // the calendar itself.
  double Days(double value) const;

  // In days of the calendar.
  double origin = 0;
  double unit = 1;
  bool no_leap_days = false;
  // Otherwise the calendar has days such as 30 February.
  bool real_dates = true;
};

}  // namespace np

#endif  // NP_IO_CF_TIME_H_
