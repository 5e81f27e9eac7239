#ifndef NP_CORE_LENT_H_
#define NP_CORE_LENT_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace np {

// A config can only name things. While this lasts, the code that its thread
// calls finds the object under its name.
template <typename T>
class Lent {
 public:
  Lent(std::string name, T object)
      : name_(std::move(name)),
        object_(std::move(object)),
        hidden_(std::exchange(All()[name_], &object_)) {}
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;
  ~Lent() { All()[name_] = hidden_; }

  // Null, if there is none.
  static const T* Find(std::string_view name) {
    const auto found = All().find(name);
    return found == All().end() ? nullptr : found->second;
  }

 private:
  static auto& All() {
    thread_local std::map<std::string, const T*, std::less<>> all;
    return all;
  }

  std::string name_;
  T object_;
  const T* hidden_;
};

}  // namespace np

#endif  // NP_CORE_LENT_H_
