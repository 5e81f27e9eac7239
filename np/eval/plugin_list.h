#ifndef NP_EVAL_PLUGIN_LIST_H_
#define NP_EVAL_PLUGIN_LIST_H_

#include <string>

namespace np {

// Every linked plugin by kind, with its options at their defaults.
std::string ListPlugins();

}  // namespace np

#endif  // NP_EVAL_PLUGIN_LIST_H_
