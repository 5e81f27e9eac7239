// Python's data, as ardnp's tables and tasks.

#ifndef PYTHON_BINDING_SOURCES_H_
#define PYTHON_BINDING_SOURCES_H_

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "np/data/supplied.h"
#include "np/data/table/table.pb.h"
#include "np/io/table_file.h"

namespace np {

// [points], [points, columns] or [tasks, points, columns].
using Array =
    nanobind::ndarray<const double, nanobind::c_contig, nanobind::device::cpu>;

// Inputs, and values if they are known.
using Arrays = std::pair<Array, std::optional<Array>>;

// Arrays, a file, or a function from the names of columns to an Arrow stream.
using Source = std::optional<
    std::variant<Arrays, std::filesystem::path, nanobind::callable>>;

// While it lasts, ReadTable finds the source at `path`, which is empty for
// none. The columns give those of arrays their names.
class Loan {
 public:
  Loan(const Source& source, const std::string& name, const TableData& columns);

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::optional<LentTable> lent_;
};

// While it lasts, [np.supplied] takes (x, y) or (x_context, y_context,
// x_targets, y_targets) from `next`. A fault stops the work.
class Supply {
 public:
  Supply(nanobind::object next, int input_dims, int outputs);

  // Runs `work`, and raises the first fault in place of whatever it led to.
  template <typename Work>
  auto During(const Work& work) {
    try {
      return work();
    } catch (const nanobind::python_error&) {
      if (fault_) std::rethrow_exception(fault_);
      throw;
    }
  }

 private:
  TaskData Next();
  PointList PointsOf(nanobind::handle inputs, nanobind::handle values) const;

  nanobind::object next_;
  int input_dims_;
  int outputs_;
  // A generator cannot be entered twice.
  std::mutex mutex_;
  std::exception_ptr fault_;
  Lent<TaskSource> lent_;
};

}  // namespace np

#endif  // PYTHON_BINDING_SOURCES_H_
