#include "python/binding/sources.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "arrow/array/builder_binary.h"
#include "arrow/c/bridge.h"
#include "arrow/record_batch.h"
#include "arrow/table.h"
#include "np/core/stop_signals.h"
#include "np/data/table/records.h"

namespace np {
namespace {

namespace nb = nanobind;

std::span<const int64_t> SizesOf(const Array& array) {
  return {array.shape_ptr(), array.ndim()};
}

std::string ShapeText(const Array& array) {
  return absl::StrCat("(", absl::StrJoin(SizesOf(array), ", "), ")");
}

// The sizes before the axis of columns, which one input need not have.
absl::StatusOr<std::span<const int64_t>> PointSizes(const Array& x,
                                                    int64_t width) {
  if (x.ndim() == 1 && width == 1) return SizesOf(x);
  if ((x.ndim() == 2 || x.ndim() == 3) && SizesOf(x).back() == width) {
    return SizesOf(x).first(x.ndim() - 1);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("x has the shape ", ShapeText(x), ", and must be (points, ",
                   width, ") or (tasks, points, ", width, ")"));
}

// How many values each point has.
absl::StatusOr<int64_t> ValueWidth(const Array& y,
                                   std::span<const int64_t> points,
                                   int64_t least, int64_t most) {
  const std::span<const int64_t> sizes = SizesOf(y);
  const bool has_axis = sizes.size() == points.size() + 1;
  const int64_t width = has_axis ? sizes.back() : 1;
  if (std::ranges::equal(sizes.first(sizes.size() - has_axis), points) &&
      (width == least || width == most)) {
    return width;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("y has the shape ", ShapeText(y), ", and must be (",
                   absl::StrJoin(points, ", "), ", ", most, ")"));
}

void AddColumns(const Array& array, std::span<const std::string> names,
                Table& table) {
  std::vector<double> values(table.rows);
  for (size_t column = 0; column < names.size(); ++column) {
    for (int64_t row = 0; row < table.rows; ++row) {
      values[row] = array.data()[row * names.size() + column];
    }
    table.columns.push_back(Column::Of(names[column], values));
  }
}

// Its tasks are named 0, 1, ...
absl::StatusOr<Table> TableOf(const Arrays& arrays, const TableData& columns) {
  const auto& [x, y] = arrays;
  std::vector<std::string> inputs(columns.input().begin(),
                                  columns.input().end());
  inputs.append_range(columns.covariate());
  ABSL_ASSIGN_OR_RETURN(const auto points, PointSizes(x, std::ssize(inputs)));
  const int64_t tasks = points.size() == 2 ? points.front() : 1;
  if (tasks > 1 && columns.task().empty()) {
    return absl::InvalidArgumentError(
        "the model was fitted without tasks, and takes one at a time");
  }
  Table table = {.rows = tasks * points.back()};
  ABSL_RETURN_IF_ERROR(table.CheckSize(table.rows, std::ssize(inputs)));
  AddColumns(x, inputs, table);
  if (y) {
    const std::vector<std::string> channels = ChannelNames(columns);
    ABSL_ASSIGN_OR_RETURN(
        const int64_t width,
        ValueWidth(*y, points, columns.output_size(), std::ssize(channels)));
    AddColumns(*y, std::span(channels).first(width), table);
  }
  arrow::StringBuilder builder;
  for (int64_t task = 0; task < tasks; ++task) {
    const std::string name = absl::StrCat(task);
    for (int64_t n = 0; n < points.back(); ++n) {
      ABSL_RETURN_IF_ERROR(table.Check(builder.Append(name)));
    }
  }
  const auto names = builder.Finish().ValueOrDie();
  for (const std::string& name : columns.task()) {
    if (!table.Has(name)) table.columns.push_back({name, names});
  }
  return table;
}

arrow::Result<std::shared_ptr<arrow::RecordBatch>> Import(
    const nb::object& stream) {
  const nb::object capsule = stream.attr("__arrow_c_stream__")();
  ARROW_ASSIGN_OR_RAISE(
      const auto reader,
      arrow::ImportRecordBatchReader(static_cast<ArrowArrayStream*>(
          nb::cast<nb::capsule>(capsule).data())));
  ARROW_ASSIGN_OR_RAISE(const auto whole, reader->ToTable());
  return whole->CombineChunksToBatch();
}

absl::StatusOr<Table> TableOf(const nb::callable& read, const Wanted& wanted) {
  const nb::gil_scoped_acquire locked;
  nb::list names;
  for (const auto* some : {&wanted.required, &wanted.optional}) {
    for (const std::string& name : *some) names.append(name.c_str());
  }
  const auto batch = Import(read(names));
  if (!batch.ok()) return absl::InvalidArgumentError(batch.status().message());
  Table table = {.rows = (*batch)->num_rows()};
  for (int i = 0; i < (*batch)->num_columns(); ++i) {
    table.columns.push_back({(*batch)->column_name(i), (*batch)->column(i)});
  }
  return table;
}

[[noreturn]] void RefuseTask(std::string_view cause) {
  throw nb::value_error(absl::StrCat("a generated task: ", cause).c_str());
}

}  // namespace

Loan::Loan(const Source& source, const std::string& name,
           const TableData& columns) {
  if (!source) return;
  if (const auto* file = std::get_if<std::filesystem::path>(&*source)) {
    path_ = *file;
    return;
  }
  path_ = name;
  lent_.emplace(
      name,
      [this, &source, &columns](const Wanted& wanted) -> absl::StatusOr<Table> {
        const auto* arrays = std::get_if<Arrays>(&*source);
        ABSL_ASSIGN_OR_RETURN(
            Table table,
            arrays ? TableOf(*arrays, columns)
                   : TableOf(std::get<nb::callable>(*source), wanted),
            _.SetPrepend() << path_.native() << ": ");
        return table;
      });
}

Supply::Supply(nb::object next, int input_dims, int outputs)
    : next_(std::move(next)),
      input_dims_(input_dims),
      outputs_(outputs),
      lent_(next_.is_none() ? "" : kSuppliedTasks, [this] { return Next(); }) {}

TaskData Supply::Next() {
  const std::scoped_lock one_at_a_time(mutex_);
  if (fault_) throw Stopped();
  const nb::gil_scoped_acquire locked;
  try {
    const nb::object parts = next_();
    TaskData task = {PointsOf(parts[0], parts[1])};
    const bool cut = nb::len(parts) == 4;
    if (cut) task.targets = PointsOf(parts[2], parts[3]);
    if ((cut ? task.targets : task.context).size() == 0) {
      RefuseTask("it has no value to predict");
    }
    return task;
  } catch (const std::exception&) {
    fault_ = std::current_exception();
    throw Stopped();
  }
}

PointList Supply::PointsOf(nb::handle inputs, nb::handle values) const {
  const auto x = nb::cast<Array>(inputs);
  const auto y = nb::cast<Array>(values);
  const auto points = PointSizes(x, input_dims_);
  if (!points.ok()) RefuseTask(points.status().message());
  if (points->size() > 1) RefuseTask("it is a batch; yield one task at a time");
  if (const auto width = ValueWidth(y, *points, outputs_, outputs_);
      !width.ok()) {
    RefuseTask(width.status().message());
  }
  PointList list;
  for (size_t i = 0; i < y.size(); ++i) {
    if (std::isnan(y.data()[i])) continue;
    const std::span input(x.data() + i / outputs_ * input_dims_, input_dims_);
    const auto finite = [](double value) { return std::isfinite(value); };
    if (!finite(y.data()[i]) || !std::ranges::all_of(input, finite)) {
      RefuseTask("it has a number that is not finite");
    }
    list.x.append_range(input);
    list.channel.push_back(i % outputs_);
    list.y.push_back(y.data()[i]);
  }
  return list;
}

}  // namespace np
