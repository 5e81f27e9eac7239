#include "np/models/cnp.pb.h"
#include "np/models/composed.h"

namespace np {
namespace {

ModelRegistry::Created CreateCnp(const Cnp& options, const Shape& shape,
                                 Random random) {
  return Compose(options.encoder(), options.head(), shape, options.resolution(),
                 random);
}

NP_REGISTER(ModelRegistry, cnp, CreateCnp);

}  // namespace
}  // namespace np
