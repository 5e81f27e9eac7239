#include "np/io/cf_time.h"

#include <cmath>
#include <map>
#include <optional>
#include <regex>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "np/io/table.h"
#include "np/io/times.h"

namespace np {
namespace {

std::optional<double> DaysIn(const std::string& unit) {
  static const auto& seconds =
      *new std::map<std::string, double>{{"day", 86400},
                                         {"d", 86400},
                                         {"hour", 3600},
                                         {"hr", 3600},
                                         {"h", 3600},
                                         {"minute", 60},
                                         {"min", 60},
                                         {"second", 1},
                                         {"sec", 1},
                                         {"s", 1},
                                         {"millisecond", 1e-3},
                                         {"microsecond", 1e-6},
                                         {"nanosecond", 1e-9}};
  const auto found = seconds.find(unit);
  if (found == seconds.end()) return std::nullopt;
  return found->second / 86400;
}

// Since 1970, or nothing for an unknown calendar.
std::optional<double> DayNumber(int year, int month, int day,
                                std::string_view calendar) {
  const auto in_years_like = [&](int model, int length) {
    return (year - 1970) * length +
           absl::GetYearDay(absl::CivilDay(model, month, day)) - 1;
  };
  if (calendar == "360_day") return (year - 1970) * 360 + month * 30 + day - 31;
  if (calendar == "noleap" || calendar == "365_day") {
    return in_years_like(2001, 365);
  }
  if (calendar == "all_leap" || calendar == "366_day") {
    return in_years_like(2000, 366);
  }
  const absl::CivilDay date(year, month, day);
  const int64_t days = date - absl::CivilDay(1970);
  const bool mixed =
      calendar.empty() || calendar == "standard" || calendar == "gregorian";
  if (calendar == "julian" || (mixed && date < absl::CivilDay(1582, 10, 15))) {
    // The leap days that the Gregorian calendar has left out.
    const int century = (month <= 2 ? year - 1 : year) / 100;
    return days + century - century / 4 - 2;
  }
  if (mixed || calendar == "proleptic_gregorian") return days;
  return std::nullopt;
}

}  // namespace

bool CfTime::IsTooFar(double value) const {
  return std::abs(origin + value * unit) >= 365e6;
}

double CfTime::Days(double value) const {
  const double days = origin + value * unit;
  if (!no_leap_days) return days;
  const double years = std::floor(days / 365);
  const double in_year = days - 365 * years;
  const absl::CivilDay date = absl::CivilDay(2001) + std::floor(in_year);
  return (absl::CivilDay(1970 + years, date.month(), date.day()) -
          absl::CivilDay(1970)) +
         std::fmod(in_year, 1);
}

absl::StatusOr<CfTime> CfTime::Parse(std::string_view units,
                                     std::string_view calendar) {
  const std::regex pattern(
      R"( *([a-z]+?)s? +since +(\d{1,4})-(\d\d?)-(\d\d?)[ t]*(\d*)(:.*)?(?: *z| *utc)? *)");
  const std::string text = absl::AsciiStrToLower(units.substr(0, 100));
  const std::string name = absl::AsciiStrToLower(calendar);
  std::smatch parts;
  if (std::regex_match(text, parts, pattern)) {
    const auto unit = DaysIn(parts[1]);
    const auto day = DayNumber(std::stoi(parts[2]), std::stoi(parts[3]),
                               std::stoi(parts[4]), name);
    const auto clock = ParseClock(absl::AsciiStrToUpper(
        absl::StrCat(parts[5].length() > 0 ? parts.str(5) : "0",
                     parts[6].matched ? parts.str(6) : ":0")));
    if (unit && day && clock) {
      return CfTime{
          *day + *clock, *unit, name == "noleap" || name == "365_day",
          name != "360_day" && name != "366_day" && name != "all_leap"};
    }
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "times in ", Quoted(units), " of the calendar ", Quoted(calendar),
      " have no fixed length, or are not as in 'days since 1970-01-01'"));
}

}  // namespace np
