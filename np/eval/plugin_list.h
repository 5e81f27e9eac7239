#ifndef NP_EVAL_PLUGIN_LIST_H_
#define NP_EVAL_PLUGIN_LIST_H_

#include <string>

namespace np {

// The reference: every linked plugin by kind, then the fields of a config, with
// the comments, defaults and limits of their protos.
std::string ListPlugins();

}  // namespace np

#endif  // NP_EVAL_PLUGIN_LIST_H_
