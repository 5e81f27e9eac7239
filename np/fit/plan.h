#ifndef NP_FIT_PLAN_H_
#define NP_FIT_PLAN_H_

#include "np/data/table/table.h"
#include "np/eval/config.pb.h"

namespace np {

// Adds to `config` the table, the sizes of its tasks, and the models that may
// suit it, from the simplest on. Their budgets are the most that the amount of
// data can use.
Config Plan(Config config, const SplitTable& split);

}  // namespace np

#endif  // NP_FIT_PLAN_H_
