#include "np/fit/query.h"

#include <algorithm>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/io/table_file.h"

namespace np {
namespace {

void WarnOfUnknownSites(const TableData& columns, const Table& table,
                        const Records& records, Query& query) {
  if (!columns.has_site() || columns.survey().site().empty()) return;
  const std::vector<double>& sites = records.x.back();
  const int64_t unknown = std::ranges::count(sites, 0);
  if (unknown == 0) return;
  query.warnings.push_back(
      absl::StrCat(table.source, " has ", unknown,
                   " rows at sites that the model has not learned, such as ",
                   table.Place(std::ranges::find(sites, 0) - sites.begin())));
}

absl::Status AddContext(const TableData& columns,
                        const std::filesystem::path& path, Query& query) {
  Wanted wanted = ColumnsOf(columns);
  const std::vector<std::string> channels = ChannelNames(columns);
  if (channels.size() == 1) wanted.required.push_back(channels.front());
  ABSL_ASSIGN_OR_RETURN(const Table table, ReadTable(path, wanted));
  const auto has = [&table](const std::string& name) {
    return table.Has(name);
  };
  if (std::ranges::none_of(channels, has)) {
    return table.HeaderError(
        absl::StrCat("no column ", Quoted(channels.front()),
                     ", nor any other that the model reads"));
  }
  for (const std::string& name : channels) {
    if (has(name)) continue;
    query.warnings.push_back(
        absl::StrCat(table.source, " has no column ", Quoted(name)));
  }
  ABSL_ASSIGN_OR_RETURN(const Records records, Records::Read(table, columns));
  ABSL_ASSIGN_OR_RETURN(const std::vector<int32_t> found,
                        query.records.tasks.FindIn(records.tasks));
  std::vector<PointList*> contexts(records.tasks.names.size());
  for (size_t task = 0; task < found.size(); ++task) {
    if (found[task] >= 0) contexts[found[task]] = &query.tasks[task].context;
  }
  for (int64_t row = 0; row < table.rows; ++row) {
    PointList* context = contexts[records.tasks.of_row[row]];
    for (int c = 0; context != nullptr && c < std::ssize(channels); ++c) {
      records.Add(row, c, *context);
    }
  }
  WarnOfUnknownSites(columns, table, records, query);
  const auto is_empty = [](const TaskData& task) {
    return task.context.size() == 0;
  };
  if (const int64_t lacking = std::ranges::count_if(query.tasks, is_empty);
      lacking > 0) {
    const size_t first =
        std::ranges::find_if(query.tasks, is_empty) - query.tasks.begin();
    query.warnings.push_back(absl::StrCat(
        table.source, " has no context for ", lacking, " of ", found.size(),
        " tasks, such as ", Quoted(query.records.tasks.texts[first])));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Query> Query::Read(const FittedModel& fitted,
                                  const std::filesystem::path& context,
                                  const std::filesystem::path& targets) {
  const TableData& columns = fitted.columns();
  Wanted wanted = ColumnsOf(columns);
  wanted.all_others = true;
  Query query;
  ABSL_ASSIGN_OR_RETURN(query.table, ReadTable(targets, wanted));
  if (query.table.rows == 0) {
    return query.table.HeaderError("no rows below the header");
  }
  ABSL_ASSIGN_OR_RETURN(
      query.records, Records::Read(query.table, columns, /*all_located=*/true));
  WarnOfUnknownSites(columns, query.table, query.records, query);
  query.rows.resize(query.records.tasks.names.size());
  query.tasks.resize(query.rows.size());
  for (int64_t row = 0; row < query.table.rows; ++row) {
    const int32_t task = query.records.tasks.of_row[row];
    query.rows[task].push_back(row);
    PointList& points = query.tasks[task].targets;
    for (int c = 0; c < columns.output_size(); ++c) {
      query.records.AddInput(row, points);
      points.channel.push_back(c);
      points.y.push_back(0);
    }
  }
  if (context.empty()) return query;
  ABSL_RETURN_IF_ERROR(AddContext(columns, context, query));
  return query;
}

}  // namespace np
