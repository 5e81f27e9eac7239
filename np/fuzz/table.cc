// Delimited text: its layout, numbers, dates and keys, as a task file and as a
// table to fit.

#include "np/data/table/table.h"

#include <cmath>

#include "absl/log/absl_check.h"
#include "np/core/options.h"
#include "np/fuzz/fuzz.h"
#include "np/io/csv.h"
#include "np/io/task_file.h"

void np::Fuzz(std::string_view bytes) {
  const std::filesystem::path path = Scratch("table.csv", bytes);
  ReadTaskFile(path).IgnoreError();
  const auto text = ReadCsv(path, {.required = {"x", "y"}, .all_others = true});
  if (!text.ok()) return;
  DataConfig config;
  TableData& columns = *config.MutableExtension(table);
  columns.set_path(path.string());
  columns.add_input("x");
  columns.add_output("y");
  if (text->Has("task")) columns.add_task("task");
  if (text->Has("z")) columns.add_input("z");
  if (text->Has("side")) columns.add_side("side");
  if (text->Has("kind")) columns.add_covariate("kind");
  if (text->Has("site")) columns.set_site("site");
  Resolve(config);
  const auto data = DataRegistry::Create(config);
  if (!data.ok()) return;
  for (const double x : (*data)->Draw(5, 5, Random(0)).targets.x) {
    ABSL_CHECK(std::isfinite(x));
  }
}
