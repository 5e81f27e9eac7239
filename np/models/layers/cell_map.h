#ifndef NP_MODELS_LAYERS_CELL_MAP_H_
#define NP_MODELS_LAYERS_CELL_MAP_H_

#include <array>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "np/models/layers/arena.h"

namespace np {

// 64 neighbouring cells along the x axis. The masks hold one bit for each.
struct Page {
  static constexpr int kShift = 6;
  static int Slot(int64_t x) { return x & 63; }
  static uint64_t Bit(int64_t x) { return uint64_t{1} << Slot(x); }

  // Some context point reaches the cell.
  uint64_t occupied = 0;
  // Its row is up to date, or will be when the current pass has run.
  uint64_t ready = 0;
  // Its row belongs to this page alone, and may be overwritten.
  uint64_t owned = 0;
  const Arena* arena = nullptr;
  std::array<float*, 64> rows;
};

// The rows of one layer for one task. Memory follows the cells in use, wherever
// they are. A copy shares its pages and rows until it writes to them.
class CellMap {
 public:
  using Key = std::pair<int64_t, int64_t>;  // (y, x >> Page::kShift)

  // The page of a cell, or null.
  const Page* Find(int64_t y, int64_t x) {
    const Key key = {y, x >> Page::kShift};
    if (key != last_key_) {
      const auto entry = pages_.find(key);
      last_key_ = key;
      last_page_ = entry == pages_.end() ? nullptr : entry->second;
    }
    return last_page_;
  }

  // The page of a cell, first created in `arena` or copied into it.
  Page& Edit(int64_t y, int64_t x, Arena& arena) {
    const Page* shared = Find(y, x);
    if (shared != nullptr && shared->arena == &arena) return *last_page_;
    last_page_ = new (arena.Allocate(sizeof(Page) / sizeof(float))) Page;
    if (shared != nullptr) *last_page_ = *shared;
    last_page_->owned = 0;
    last_page_->arena = &arena;
    pages_[last_key_] = last_page_;
    return *last_page_;
  }

  const absl::flat_hash_map<Key, Page*>& pages() const { return pages_; }

  // Keeps the table's memory, as clear() would not.
  void Clear() {
    pages_.erase(pages_.begin(), pages_.end());
    last_page_ = nullptr;
  }

 private:
  absl::flat_hash_map<Key, Page*> pages_;
  // Most lookups repeat the one before.
  Key last_key_ = {};
  Page* last_page_ = nullptr;
};

}  // namespace np

#endif  // NP_MODELS_LAYERS_CELL_MAP_H_
