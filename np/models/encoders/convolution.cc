#include <utility>

#include "np/models/encoders/convolution.pb.h"
#include "np/models/layers/conv_network.h"

namespace np {
namespace {

EncoderRegistry::Created CreateConvolution(const ConvNetworkOptions& options,
                                           const EncoderSetup& setup) {
  ABSL_ASSIGN_OR_RETURN(
      Architecture architecture,
      Architecture::Create(options, setup.shape, setup.width));
  return std::make_unique<ConvNetwork>(std::move(architecture), setup.random);
}

NP_REGISTER(EncoderRegistry, convolution, CreateConvolution);

}  // namespace
}  // namespace np
