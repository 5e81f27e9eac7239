#include "np/data/table/records.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "np/io/numbers.h"
#include "np/io/times.h"

namespace np {
namespace {

using Values = std::vector<double>;

// A date's phase in each of these cycles, in days, makes two covariates.
constexpr double kCycles[] = {1, 365.2425};
constexpr double kFarDays = 20 * 365;

// Packing and float32 leave a mark slightly off.
bool IsMark(double value, double mark) {
  return std::abs(value - mark) <= 2e-7 * std::abs(mark);
}

// Fails at the first row whose value is `wrong`. The value starts the message.
absl::Status CheckEach(const Table& table, std::string_view name,
                       const Values& values, auto wrong,
                       std::string_view cause) {
  const auto found = std::ranges::find_if(values, wrong);
  if (found == values.end()) return absl::OkStatus();
  return table.CellError(found - values.begin(), *table.FindColumn(name),
                         absl::StrCat(*found, cause));
}

absl::Status CheckSupport(const Table& table, std::string_view name,
                          const Values& values, TableData::Values kind) {
  if (kind == TableData::REAL) return absl::OkStatus();
  if (kind == TableData::BINARY) {
    return CheckEach(
        table, name, values,
        [](double v) { return v != 0 && v != 1 && !std::isnan(v); },
        " is neither 0 nor 1");
  }
  const double most = kind == TableData::AMOUNT     ? INFINITY
                      : kind == TableData::FRACTION ? 1
                                                    : 100;
  return CheckEach(
      table, name, values, [most](double v) { return v < 0 || v > most; },
      kind == TableData::AMOUNT ? " is not an amount of 0 or more"
                                : absl::StrCat(" is not from 0 to ", most));
}

// Whether a value is more than so many of the column's ranges outside it.
bool Beyond(const TableSurvey::Column& column, double ranges, double value) {
  const double margin = ranges * (column.max() - column.min());
  return margin > 0 &&
         (value < column.min() - margin || value > column.max() + margin);
}

absl::Status CheckScale(const Table& table, std::string_view name,
                        const Values& values, const TableSurvey::Column& column,
                        double ranges) {
  if (!column.level().empty()) return absl::OkStatus();
  // A date's unit cannot be mistaken, but a time of day can be for a date.
  if (column.time()) {
    const auto far = [&](double v) {
      return Beyond(column, ranges, v) &&
             std::abs(v - column.mean()) > kFarDays;
    };
    const auto found = std::ranges::find_if(values, far);
    if (found == values.end()) return absl::OkStatus();
    return table.CellError(found - values.begin(), *table.FindColumn(name),
                           absl::StrCat(FormatDays(*found),
                                        " is decades from the times that the "
                                        "model learned from, which start at ",
                                        FormatDays(column.min())));
  }
  return CheckEach(
      table, name, values, [&](double v) { return Beyond(column, ranges, v); },
      absl::StrCat(
          " is far outside the ", column.min(), " to ", column.max(),
          " that the model learned from; use the same unit and origin"));
}

absl::StatusOr<Values> ParseLevels(const Table& table, size_t column,
                                   const TableData& options,
                                   const TableSurvey::Column& known) {
  ABSL_ASSIGN_OR_RETURN(const Cells cells, table.Text(column));
  Values levels(table.rows, NAN);
  for (int64_t row = 0; row < table.rows; ++row) {
    if (IsMissingCell(cells[row], options)) continue;
    const auto level =
        std::ranges::find_if(known.level(), [&](std::string_view name) {
          return absl::EqualsIgnoreCase(name, cells[row]);
        });
    if (level == known.level().end()) {
      return table.CellError(
          row, column,
          absl::StrCat(Quoted(cells[row]), " is none of the known categories: ",
                       absl::StrJoin(known.level(), ", ")));
    }
    levels[row] = level - known.level().begin();
  }
  return levels;
}

absl::Status ParseColumns(const Table& table, const TableData& options,
                          Records& records) {
  // Numbers are parsed together, since they share their decimal mark.
  std::vector<size_t> numeric;
  std::vector<Values*> places;
  const auto parse = [&](const std::string& name,
                         const TableSurvey::Column& known,
                         Values& place) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const size_t column, table.FindColumn(name));
    if (known.time()) {
      ABSL_ASSIGN_OR_RETURN(place, ParseTimes(table, column));
    } else if (!known.level().empty()) {
      ABSL_ASSIGN_OR_RETURN(place, ParseLevels(table, column, options, known));
    } else {
      numeric.push_back(column);
      places.push_back(&place);
    }
    return absl::OkStatus();
  };
  const TableSurvey& survey = options.survey();
  const std::vector<std::string> channels = ChannelNames(options);
  records.x.resize(options.input_size());
  records.covariates.resize(options.covariate_size());
  records.y.resize(channels.size());
  for (int i = 0; i < options.input_size(); ++i) {
    ABSL_RETURN_IF_ERROR(
        parse(options.input(i), survey.input(i), records.x[i]));
  }
  for (int i = 0; i < options.covariate_size(); ++i) {
    ABSL_RETURN_IF_ERROR(parse(options.covariate(i), survey.covariate(i),
                               records.covariates[i]));
  }
  for (size_t i = 0; i < channels.size(); ++i) {
    if (table.Has(channels[i])) {
      ABSL_RETURN_IF_ERROR(parse(channels[i], {}, records.y[i]));
    } else {
      records.y[i].assign(table.rows, NAN);
    }
  }
  ABSL_ASSIGN_OR_RETURN(auto numbers, ParseNumbers(table, numeric));
  for (size_t i = 0; i < places.size(); ++i) *places[i] = std::move(numbers[i]);
  for (const double mark : options.missing()) {
    const auto marked = [mark](double v) { return IsMark(v, mark); };
    for (Values& channel : records.y) {
      std::ranges::replace_if(channel, marked, NAN);
    }
    for (int i = 0; i < options.covariate_size(); ++i) {
      if (survey.covariate(i).level().empty()) {
        std::ranges::replace_if(records.covariates[i], marked, NAN);
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<uint64_t>> HashSites(const Table& table,
                                                const TableData& options,
                                                const Records& records) {
  std::vector<uint64_t> sites(table.rows);
  if (options.has_site()) {
    ABSL_ASSIGN_OR_RETURN(
        const Keys keys,
        Keys::Read(table, {&options.site(), 1}, /*dates=*/false));
    for (int64_t row = 0; row < table.rows; ++row) {
      sites[row] = Fingerprint(keys.names[keys.of_row[row]]);
    }
    return sites;
  }
  // Rounded, so that a file of float32 has the same sites.
  std::vector<float> place(records.x.size());
  for (int64_t row = 0; row < table.rows; ++row) {
    for (size_t d = 0; d < place.size(); ++d) {
      place[d] = records.x[d][row] + 0.0;
    }
    sites[row] = Fingerprint({reinterpret_cast<const char*>(place.data()),
                              place.size() * sizeof(float)});
  }
  return sites;
}

}  // namespace

std::vector<std::string> ChannelNames(const TableData& options) {
  std::vector<std::string> names(options.output().begin(),
                                 options.output().end());
  names.append_range(options.side());
  return names;
}

Wanted ColumnsOf(const TableData& options) {
  Wanted wanted = {.optional = ChannelNames(options)};
  for (const auto* names :
       {&options.task(), &options.input(), &options.covariate()}) {
    wanted.required.append_range(*names);
  }
  if (options.has_site()) wanted.required.push_back(options.site());
  return wanted;
}

Shape ShapeOf(const TableData& options) {
  const TableSurvey& survey = options.survey();
  Shape shape = {.outputs = options.output_size(),
                 .side_channels = options.side_size(),
                 .sites = survey.site_size()};
  for (const TableSurvey::Column& input : survey.input()) {
    shape.covariates += input.time() ? 2 * std::ssize(kCycles) : 0;
  }
  for (const TableSurvey::Column& covariate : survey.covariate()) {
    shape.covariates += std::max(1, covariate.level_size()) + covariate.gaps();
  }
  shape.input_dims =
      options.input_size() + shape.covariates + (shape.sites > 0);
  for (int c = 0; c < shape.outputs; ++c) {
    shape.steps.push_back(survey.channel(c).step());
  }
  return shape;
}

absl::StatusOr<Records> Records::Parse(const Table& table,
                                       const TableData& options,
                                       bool all_located) {
  Records records;
  ABSL_RETURN_IF_ERROR(ParseColumns(table, options, records));
  const auto require = [&](const std::string& name, const Values& values) {
    for (int64_t row = 0; row < table.rows; ++row) {
      if (std::isnan(values[row]) &&
          (all_located || records.HasValue(row, records.y.size()))) {
        return table.CellError(row, *table.FindColumn(name),
                               "no value, but the row needs one");
      }
    }
    return absl::OkStatus();
  };
  for (int i = 0; i < options.input_size(); ++i) {
    ABSL_RETURN_IF_ERROR(require(options.input(i), records.x[i]));
  }
  for (int i = 0; i < options.covariate_size(); ++i) {
    if (options.survey().covariate(i).gaps()) continue;
    ABSL_RETURN_IF_ERROR(require(options.covariate(i), records.covariates[i]));
  }
  for (int c = 0; c < options.output_size(); ++c) {
    ABSL_RETURN_IF_ERROR(
        CheckSupport(table, options.output(c), records.y[c], options.values()));
  }
  const std::vector<std::string> task(options.task().begin(),
                                      options.task().end());
  ABSL_ASSIGN_OR_RETURN(records.tasks, Keys::Read(table, task));
  ABSL_ASSIGN_OR_RETURN(records.sites, HashSites(table, options, records));
  return records;
}

void Records::Encode(const TableData& options) {
  const TableSurvey& survey = options.survey();
  const auto add = [this](const auto& from, auto convert) {
    Values column(from.size());
    std::ranges::transform(from, column.begin(), convert);
    x.push_back(std::move(column));
  };
  for (int i = 0; i < survey.input_size(); ++i) {
    if (!survey.input(i).time()) continue;
    for (const double cycle : kCycles) {
      for (const double lag : {0.0, 0.25}) {
        add(x[i], [&](double days) {
          return std::cos(2 * std::numbers::pi *
                          (std::fmod(days / cycle, 1) - lag));
        });
      }
    }
  }
  for (int i = 0; i < survey.covariate_size(); ++i) {
    const TableSurvey::Column& known = survey.covariate(i);
    if (known.level().empty()) {
      add(covariates[i], [&](double v) {
        return std::isnan(v) || known.deviation() == 0
                   ? 0
                   : (v - known.mean()) / known.deviation();
      });
    }
    for (int level = 0; level < known.level_size(); ++level) {
      add(covariates[i], [level](double v) { return v == level; });
    }
    if (known.gaps()) {
      add(covariates[i], [](double v) { return std::isnan(v); });
    }
  }
  if (!survey.site().empty()) {
    absl::flat_hash_map<uint64_t, int> numbers;
    for (int i = 0; i < survey.site_size(); ++i) {
      numbers[survey.site(i)] = i + 1;
    }
    add(sites, [&](uint64_t site) {
      const auto known = numbers.find(site);
      return known == numbers.end() ? 0 : known->second;
    });
  }
  covariates = {};
  sites = {};
}

absl::StatusOr<Records> Records::Read(const Table& table,
                                      const TableData& options,
                                      bool all_located) {
  ABSL_ASSIGN_OR_RETURN(Records records, Parse(table, options, all_located));
  ABSL_RETURN_IF_ERROR(CheckMarks(table, options, records));
  const TableSurvey& survey = options.survey();
  for (int i = 0; i < options.input_size(); ++i) {
    ABSL_RETURN_IF_ERROR(
        CheckScale(table, options.input(i), records.x[i], survey.input(i), 10));
  }
  for (int i = 0; i < options.covariate_size(); ++i) {
    ABSL_RETURN_IF_ERROR(CheckScale(table, options.covariate(i),
                                    records.covariates[i], survey.covariate(i),
                                    10));
  }
  const std::vector<std::string> channels = ChannelNames(options);
  for (int c = 0; c < std::ssize(channels); ++c) {
    ABSL_RETURN_IF_ERROR(
        CheckScale(table, channels[c], records.y[c], survey.channel(c), 100));
  }
  records.Encode(options);
  return records;
}

bool Records::HasValue(int64_t row, int channels) const {
  return std::any_of(y.begin(), y.begin() + channels,
                     [row](const Values& v) { return !std::isnan(v[row]); });
}

void Records::AddInput(int64_t row, PointList& points) const {
  for (const Values& column : x) points.x.push_back(column[row]);
}

void Records::Add(int64_t row, int channel, PointList& points) const {
  if (std::isnan(y[channel][row])) return;
  AddInput(row, points);
  points.channel.push_back(channel);
  points.y.push_back(y[channel][row]);
}

bool IsMissingCell(std::string_view cell, const TableData& options) {
  return IsMissing(cell) ||
         std::ranges::any_of(options.missing(), [cell](double mark) {
           return IsMark(ParseFinite(cell).value_or(NAN), mark);
         });
}

bool MayMarkMissing(double value) {
  constexpr double kMarks[] = {99,   99.9,   99.99, 999,   999.9, 999.99,
                               9999, 9999.9, 32767, 32768, 99999, 999999};
  return std::ranges::any_of(
      kMarks, [value](double mark) { return IsMark(std::abs(value), mark); });
}

absl::Status CheckMarks(const Table& table, const TableData& options,
                        const Records& records) {
  const auto check = [&](const std::string& name, const Values& values,
                         const TableSurvey::Column& known) {
    return CheckEach(
        table, name, values,
        [&](double v) { return Beyond(known, 2, v) && MayMarkMissing(v); },
        " is far from all other values, and seems to mark a missing one; "
        "remove the row, or unless this is an input, name the number in "
        "--missing");
  };
  const TableSurvey& survey = options.survey();
  const std::vector<std::string> channels = ChannelNames(options);
  for (int c = 0; c < std::ssize(channels); ++c) {
    ABSL_RETURN_IF_ERROR(check(channels[c], records.y[c], survey.channel(c)));
  }
  for (int i = 0; i < options.input_size(); ++i) {
    ABSL_RETURN_IF_ERROR(
        check(options.input(i), records.x[i], survey.input(i)));
  }
  for (int i = 0; i < options.covariate_size(); ++i) {
    ABSL_RETURN_IF_ERROR(check(options.covariate(i), records.covariates[i],
                               survey.covariate(i)));
  }
  return absl::OkStatus();
}

}  // namespace np
