#include "np/data/table/table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "np/data/table/cut.h"
#include "np/data/table/survey.h"
#include "np/io/table_file.h"
#include "np/io/task_file.h"

namespace np {
namespace {

constexpr int kMaxInputs = 16;
constexpr int kMaxChannels = 32;
constexpr int kMaxCovariates = 256;
constexpr int64_t kMinRows = 3;

// Held-out pieces are cut again and again, up to so many targets in all.
constexpr int64_t kMaxPieces = 256;
constexpr int64_t kMaxCuts = 32;
constexpr size_t kMinScores = 4;
constexpr int64_t kHeldOutTargets = 4096;

// How often training forgets one site, or all, to learn about unknown ones.
constexpr double kForgetOne = 0.04;
constexpr double kForgetAll = 0.04;

// The cuts of held-out pieces, with each piece's next to each other.
std::vector<NamedTask> CutPieces(const SplitTable& split, Part part,
                                 int64_t context_size, int64_t target_size,
                                 const Random& random) {
  const std::vector<Window> pieces =
      split.windows.Pieces(part, context_size + target_size);
  const int64_t count = std::min(std::ssize(pieces), kMaxPieces);
  std::vector<std::vector<TaskData>> cuts(count);
  int64_t targets = 0;
  for (int64_t cut = 0; cut < kMaxCuts && targets < kHeldOutTargets; ++cut) {
    for (int64_t i = 0; i < count; ++i) {
      cuts[i].push_back(Cut(split.records, split.options,
                            pieces[i * pieces.size() / count], target_size,
                            /*midway=*/false,
                            random.Fork(part).Fork(i).Fork(cut)));
      targets += cuts[i].back().targets.size();
    }
  }
  // Pieces of one task are alike, so they make one score if there are enough
  // tasks.
  std::vector<int32_t> names(count);
  for (int64_t i = 0; i < count; ++i) {
    names[i] =
        split.records.tasks.of_row[pieces[i * pieces.size() / count].rows[0]];
  }
  if (std::set(names.begin(), names.end()).size() < kMinScores) {
    std::ranges::iota(names, 0);
  }
  std::vector<NamedTask> tasks;
  for (int64_t i = 0; i < count; ++i) {
    for (TaskData& task : cuts[i]) {
      tasks.push_back({absl::StrCat(names[i]), std::move(task)});
    }
  }
  return tasks;
}

// A row for each input.
Records AsRecords(const TaskData& task, const Shape& shape) {
  Records records = {.x = std::vector<std::vector<double>>(shape.input_dims),
                     .y = std::vector<std::vector<double>>(shape.channels())};
  std::map<std::vector<double>, int64_t> rows;
  for (const PointList* points : {&task.context, &task.targets}) {
    for (int64_t i = 0; i < points->size(); ++i) {
      const auto x = points->x.begin() + i * shape.input_dims;
      const auto [row, is_new] =
          rows.try_emplace({x, x + shape.input_dims}, rows.size());
      if (is_new) {
        for (int d = 0; d < shape.input_dims; ++d) records.x[d].push_back(x[d]);
        for (std::vector<double>& column : records.y) column.push_back(NAN);
      }
      records.y[points->channel[i]][row->second] = points->y[i];
    }
  }
  return records;
}

// Draws from one part of a table, and tests on another.
class TablePart : public DataSet {
 public:
  TablePart(std::shared_ptr<const SplitTable> split, Part drawn, Part tested)
      : split_(std::move(split)),
        shape_(ShapeOf(split_->options)),
        drawn_(drawn),
        tested_(tested) {}

  Shape shape() const override { return shape_; }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    const Window window = split_->windows.Draw(
        drawn_, context_size + target_size, random.Fork("window"));
    return Cut(split_->records, split_->options, window, target_size,
               /*midway=*/true, random.Fork("cut"));
  }

  std::vector<NamedTask> TestTasks(int64_t context_size, int64_t target_size,
                                   Random random) const override {
    return CutPieces(*split_, tested_, context_size, target_size, random);
  }

 protected:
  const TableData& options() const { return split_->options; }

 private:
  std::shared_ptr<const SplitTable> split_;
  Shape shape_;
  Part drawn_;
  Part tested_;
};

class TableDataSet : public TablePart {
 public:
  TableDataSet(const std::shared_ptr<const SplitTable>& split,
               std::unique_ptr<DataSet> simulator)
      : TablePart(split, kTraining, kTest),
        validation_(split, kValidation, kValidation),
        simulator_(std::move(simulator)) {}

  void Pin(DataConfig& config) const override {
    *config.MutableExtension(table)->mutable_survey() = options().survey();
  }

  TaskData Draw(int64_t context_size, int64_t target_size,
                Random random) const override {
    if (simulator_ && random.Uniform() < options().simulated_share()) {
      const Records records = AsRecords(
          simulator_->Draw(context_size, target_size, random.Fork("simulator")),
          simulator_->shape());
      std::vector<int32_t> rows(records.rows());
      std::ranges::iota(rows, 0);
      return Cut(records, options(), {rows, 0, records.rows()}, target_size,
                 /*midway=*/true, random.Fork("cut"));
    }
    TaskData task = TablePart::Draw(context_size, target_size, random);
    if (!options().survey().site().empty()) {
      ForgetSites(task, random.Fork("sites"));
    }
    return task;
  }

  absl::Status ReadTestTasks() {
    if (!options().has_test_tasks()) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(given_, ReadTasks(options().test_tasks()));
    return absl::OkStatus();
  }

  std::vector<NamedTask> TestTasks(int64_t context_size, int64_t target_size,
                                   Random random) const override {
    return given_.empty()
               ? TablePart::TestTasks(context_size, target_size, random)
               : given_;
  }

  const DataSet& validation() const override { return validation_; }

  absl::StatusOr<std::vector<NamedTask>> ReadTasks(
      const std::filesystem::path& path) const override {
    Wanted wanted = ColumnsOf(options());
    wanted.required.emplace_back("role");
    ABSL_ASSIGN_OR_RETURN(const Table file, ReadTable(path, wanted));
    ABSL_ASSIGN_OR_RETURN(const std::vector<bool> is_target, ReadRoles(file));
    ABSL_ASSIGN_OR_RETURN(const Records records,
                          Records::Read(file, options()));
    std::vector<NamedTask> tasks(records.tasks.names.size());
    for (int64_t row = 0; row < file.rows; ++row) {
      TaskData& task = tasks[records.tasks.of_row[row]].data;
      const int channels =
          is_target[row] ? options().output_size() : records.y.size();
      for (int c = 0; c < channels; ++c) {
        records.Add(row, c, is_target[row] ? task.targets : task.context);
      }
    }
    for (size_t i = 0; i < tasks.size(); ++i) {
      tasks[i].name = records.tasks.names[i];
      if (tasks[i].data.targets.size() > 0) continue;
      return file.Error(absl::StrCat("the task ",
                                     Quoted(records.tasks.texts[i]),
                                     " has no target row with a value"));
    }
    return tasks;
  }

 private:
  void ForgetSites(TaskData& task, Random random) const {
    const double chance = random.Uniform() < kForgetAll ? 1 : kForgetOne;
    const size_t dims = shape().input_dims;
    for (std::vector<double>* x : {&task.context.x, &task.targets.x}) {
      for (size_t i = dims - 1; i < x->size(); i += dims) {
        if (random.Fork(std::llround((*x)[i])).Uniform() < chance) (*x)[i] = 0;
      }
    }
  }

  TablePart validation_;
  std::unique_ptr<DataSet> simulator_;
  std::vector<NamedTask> given_;
};

absl::Status CheckColumns(const TableData& options) {
  const std::vector<std::string> names = ChannelNames(options);
  if (options.input_size() > kMaxInputs || names.size() > kMaxChannels) {
    return absl::InvalidArgumentError(
        absl::StrCat("a table has at most ", kMaxInputs, " inputs, and ",
                     kMaxChannels, " outputs and side channels"));
  }
  if (options.has_split_by() && options.has_split_time()) {
    return absl::InvalidArgumentError("split_by cannot go with split_time");
  }
  // A measured value that also located or described its row would be given
  // away.
  const std::vector<std::string> others = ColumnsOf(options).required;
  std::set<std::string> taken;
  for (const std::string& name : others) {
    taken.insert(absl::AsciiStrToLower(name));
  }
  for (const std::string& name : names) {
    if (taken.insert(absl::AsciiStrToLower(name)).second) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the column ", Quoted(name), " is named twice"));
  }
  return absl::OkStatus();
}

absl::Status CheckParts(const Table& file, const TableData& options,
                        const Records& records,
                        const std::vector<Part>& parts) {
  int64_t counts[kPartCount] = {};
  for (int64_t row = 0; row < file.rows; ++row) {
    counts[parts[row]] += records.HasValue(row, options.output_size());
  }
  if (std::min(counts[kTraining], counts[kValidation]) >= kMinRows &&
      (counts[kTest] >= kMinRows || options.has_test_tasks())) {
    return absl::OkStatus();
  }
  return file.Error(absl::StrCat(
      "too few tasks or rows: of those with a value of ",
      Quoted(options.output(0)), ", the split leaves ", counts[kTraining],
      " rows to train, ", counts[kValidation], " to validate and ",
      counts[kTest], " to test, and each part needs ", kMinRows));
}

DataRegistry::Created CreateFromFile(const TableData& options) {
  ABSL_ASSIGN_OR_RETURN(auto split, SplitTable::Read(options));
  return CreateTableData(split, options);
}

NP_REGISTER(DataRegistry, table, CreateFromFile);

}  // namespace

absl::StatusOr<std::shared_ptr<const SplitTable>> SplitTable::Read(
    TableData options) {
  ABSL_RETURN_IF_ERROR(CheckColumns(options));
  Wanted wanted = ColumnsOf(options);
  wanted.required.append_range(wanted.optional);
  for (const std::string& name : {options.split_by(), options.split_time()}) {
    if (!name.empty()) wanted.required.push_back(name);
  }
  ABSL_ASSIGN_OR_RETURN(Table file, ReadTable(options.path(), wanted));
  if (file.rows == 0) return file.HeaderError("no rows below the header");

  const TableSurvey earlier = options.survey();
  ABSL_ASSIGN_OR_RETURN(*options.mutable_survey(), SurveyKinds(file, options));
  ABSL_ASSIGN_OR_RETURN(Records records, Records::Parse(file, options));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Part> parts,
                        AssignParts(file, options, records));
  ABSL_RETURN_IF_ERROR(CheckParts(file, options, records, parts));
  ABSL_RETURN_IF_ERROR(SurveyValues(file, records, parts, options));
  if (earlier.has_fingerprint() &&
      earlier.fingerprint() != options.survey().fingerprint()) {
    return file.Error(
        "its values or their split have changed from those that the config "
        "surveyed");
  }
  const int covariates = ShapeOf(options).covariates;
  if (covariates > kMaxCovariates) {
    return file.Error(
        absl::StrCat("the covariates and their categories number ", covariates,
                     ", and the limit is ", kMaxCovariates));
  }
  ABSL_RETURN_IF_ERROR(file.CheckSize(file.rows, covariates));
  file = {};
  records.Encode(options);
  Windows windows(records, parts, options);
  return std::make_shared<SplitTable>(std::move(options), std::move(records),
                                      std::move(windows));
}

DataRegistry::Created CreateTableData(
    const std::shared_ptr<const SplitTable>& split, const TableData& options) {
  std::unique_ptr<DataSet> simulator;
  if (options.has_simulator()) {
    ABSL_ASSIGN_OR_RETURN(simulator, DataRegistry::Create(options.simulator()));
    Shape shape = ShapeOf(split->options);
    shape.steps = simulator->shape().steps;
    if (simulator->shape() != shape) {
      return absl::InvalidArgumentError(
          "the simulator needs the table's numbers of inputs and outputs, and "
          "the table may have no dates, covariates or sites");
    }
  }
  auto data = std::make_unique<TableDataSet>(split, std::move(simulator));
  ABSL_RETURN_IF_ERROR(data->ReadTestTasks());
  return data;
}

}  // namespace np
