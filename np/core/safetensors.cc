#include "np/core/safetensors.h"

#include <ATen/ops/empty.h>
#include <c10/util/safe_numerics.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "np/core/errors.h"
#include "np/core/file.h"

namespace np {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr size_t kMaxHeaderBytes = size_t{1} << 22;
constexpr char kMetadata[] = "__metadata__";

// The library would convert any other number without a check.
std::vector<int64_t> Counts(const std::string& name, const json& list) {
  std::vector<int64_t> counts;
  for (const json& number : list) {
    TORCH_CHECK(number.is_number_unsigned() && number.get<int64_t>() >= 0, name,
                " has a size or an offset that is no whole number from 0 on");
    counts.push_back(number.get<int64_t>());
  }
  return counts;
}

// Copies a tensor off the front of `unread`'s count, so that overlapping
// entries cannot claim more memory than the file has.
at::Tensor ParseTensor(const std::string& name, const json& entry,
                       std::string_view data, size_t& unread) {
  const auto type = entry.at("dtype").get<std::string>();
  TORCH_CHECK(type == "F32" || type == "F64", name, " has the type ", type);
  const at::ScalarType dtype = type == "F32" ? at::kFloat : at::kDouble;
  const std::vector<int64_t> shape = Counts(name, entry.at("shape"));
  const std::vector<int64_t> offsets = Counts(name, entry.at("data_offsets"));
  TORCH_CHECK(offsets.size() == 2, name, " does not have two offsets");
  const size_t begin = offsets[0];
  const size_t end = offsets[1];
  TORCH_CHECK(begin <= end && end <= data.size() && end - begin <= unread, name,
              " lies outside the file, which may be cut short");
  unread -= end - begin;
  uint64_t count = 0;
  TORCH_CHECK(!c10::safe_multiplies_u64(shape, &count) &&
                  count <= data.size() &&
                  count * at::elementSize(dtype) == end - begin,
              name, " does not have the bytes of its shape");
  at::Tensor tensor = at::empty(shape, dtype);
  data.copy(static_cast<char*>(tensor.data_ptr()), end - begin, begin);
  return tensor;
}

Safetensors Parse(std::string_view bytes) {
  uint64_t size = 0;
  TORCH_CHECK(bytes.size() >= sizeof(size), "it has no header");
  std::memcpy(&size, bytes.data(), sizeof(size));
  bytes.remove_prefix(sizeof(size));
  TORCH_CHECK(size <= bytes.size() && size <= kMaxHeaderBytes,
              "its header is too long");
  // The parser would stop at one.
  TORCH_CHECK(bytes.find('\0') >= size, "its header has a zero byte");
  const json header = json::parse(bytes.substr(0, size));
  bytes.remove_prefix(size);

  Safetensors contents;
  size_t unread = bytes.size();
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadata) {
      entry.get_to(contents.metadata);
    } else {
      contents.tensors[name] = ParseTensor(name, entry, bytes, unread);
    }
  }
  TORCH_CHECK(unread == 0, unread, " of its bytes belong to no tensor");
  return contents;
}

}  // namespace

absl::Status WriteSafetensors(const std::filesystem::path& path,
                              const Safetensors& contents) {
  json header = {{kMetadata, contents.metadata}};
  std::string data;
  for (const auto& [name, tensor] : contents.tensors) {
    if (tensor.dtype() != at::kFloat && tensor.dtype() != at::kDouble) {
      return absl::InvalidArgumentError(absl::StrCat(
          "cannot save ", name, ": it is neither float32 nor float64"));
    }
    const at::Tensor dense = tensor.cpu().contiguous();
    header[name] = {
        {"dtype", dense.dtype() == at::kFloat ? "F32" : "F64"},
        {"shape", dense.sizes().vec()},
        {"data_offsets", {data.size(), data.size() + dense.nbytes()}}};
    data.append(static_cast<const char*>(dense.const_data_ptr()),
                dense.nbytes());
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // Aligns the data.
  const auto size = std::bit_cast<std::array<char, 8>>(uint64_t{text.size()});
  return WriteFileAtomically(
      path,
      absl::StrCat(std::string_view(size.data(), size.size()), text, data));
}

absl::StatusOr<Safetensors> ReadSafetensors(const std::filesystem::path& path,
                                            size_t max_bytes) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, max_bytes));
  Safetensors contents;
  const absl::Status status = CatchErrors([&] {
    contents = Parse(bytes);
    return absl::OkStatus();
  });
  if (status.ok()) return contents;
  return absl::DataLossError(absl::StrCat(
      path.string(), " is not a whole safetensors file: ", status.message()));
}

}  // namespace np
