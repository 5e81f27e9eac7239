#include "np/models/composed.h"
#include "np/models/conv_np.pb.h"
#include "np/models/encoders/convolution.pb.h"
#include "np/models/heads/low_rank.pb.h"

namespace np {
namespace {

ModelRegistry::Created CreateConvNp(const ConvNetworkOptions& network,
                                    const HeadConfig& head, const Shape& shape,
                                    Random random) {
  EncoderConfig encoder;
  *encoder.MutableExtension(convolution) = network;
  return Compose(encoder, head, shape, 1 / network.points_per_unit(), random);
}

ModelRegistry::Created CreateConvCnp(const ConvCnp& options, const Shape& shape,
                                     Random random) {
  return CreateConvNp(options.network(), options.head(), shape, random);
}

ModelRegistry::Created CreateConvGnp(const ConvGnp& options, const Shape& shape,
                                     Random random) {
  HeadConfig head;
  head.MutableExtension(low_rank)->set_rank(options.rank());
  head.MutableExtension(low_rank)->set_waves(options.waves());
  return CreateConvNp(options.network(), head, shape, random);
}

NP_REGISTER(ModelRegistry, conv_cnp, CreateConvCnp);
NP_REGISTER(ModelRegistry, conv_gnp, CreateConvGnp);

}  // namespace
}  // namespace np
