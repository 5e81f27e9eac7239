#ifndef NP_DATA_SUPPLIED_H_
#define NP_DATA_SUPPLIED_H_

#include <functional>

#include "np/core/data_set.h"
#include "np/core/lent.h"

namespace np {

// Gives the next task of the data set [np.supplied], on any thread. One without
// targets is cut at random into a context and targets.
using TaskSource = std::function<TaskData()>;

// The name under which the data set looks for a Lent<TaskSource>.
inline constexpr char kSuppliedTasks[] = "tasks";

}  // namespace np

#endif  // NP_DATA_SUPPLIED_H_
