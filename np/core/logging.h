// Files that use libtorch include this in place of glog. libtorch defines LOG
// and CHECK too, and whichever header comes last silently wins.

#ifndef NP_CORE_LOGGING_H_
#define NP_CORE_LOGGING_H_

#include <c10/util/Logging.h>

#undef CHECK
#undef DCHECK
#undef DLOG
#undef LOG
#undef LOG_IF
#undef VLOG
#undef VLOG_IF
#undef VLOG_IS_ON

#include <glog/logging.h>

#endif  // NP_CORE_LOGGING_H_
