#ifndef NP_MODELS_ENCODERS_SUMMARIZING_H_
#define NP_MODELS_ENCODERS_SUMMARIZING_H_

#include <memory>
#include <utility>

#include "np/core/encoder.h"

namespace np {

// An encoder that needs only a summary of the context, which new points extend.
// A Summary has Append(summary) and Select(indices), and its copies share
// nothing that those change.
template <typename Summary>
class Summarizing : public Encoder {
 public:
  at::Tensor Predict(const Points& context, const Inputs& targets) const final {
    return Decode(Summarize(context), targets);
  }

  std::unique_ptr<EncoderState> Condition(const Points& context) const final {
    return std::make_unique<State>(*this, Summarize(context));
  }

 private:
  class State : public EncoderState {
   public:
    State(const Summarizing& encoder, Summary summary)
        : encoder_(encoder), summary_(std::move(summary)) {}

    void Observe(const Points& points) override {
      summary_.Append(encoder_.Summarize(points));
    }

    at::Tensor Predict(const Inputs& targets) override {
      return encoder_.Decode(summary_, targets);
    }

    std::unique_ptr<EncoderState> Select(const at::Tensor& indices) override {
      return std::make_unique<State>(encoder_, summary_.Select(indices));
    }

   private:
    const Summarizing& encoder_;
    Summary summary_;
  };

  virtual Summary Summarize(const Points& context) const = 0;
  virtual at::Tensor Decode(const Summary& summary,
                            const Inputs& targets) const = 0;
};

}  // namespace np

#endif  // NP_MODELS_ENCODERS_SUMMARIZING_H_
