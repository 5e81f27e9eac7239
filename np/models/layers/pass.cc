#include "np/models/layers/pass.h"

#include <algorithm>
#include <bit>

namespace np {

void Pass::Begin(const PackedNetwork& network) {
  network_ = &network;
  arena_.Reset();
  borrowed_.clear();
  work_.resize(network.architecture->layers.size());
  for (Work& work : work_) {
    work.cells.clear();
    for (RowBatch& batch : work.batches) batch.Clear();
    work.blank = nullptr;
  }
  int widest = 0;
  for (const Layer& layer : network.architecture->layers) {
    widest = std::max(widest, layer.channels);
  }
  zeros_ = arena_.Allocate(widest);
  std::fill_n(zeros_, Padded(widest), 0.0F);
}

void Pass::Require(TaskState& task, int layer, Run run,
                   std::vector<float*>& rows) {
  CellMap& map = task.layer(layer);
  const Page* page = map.Find(run.y, run.x.first);
  for (int64_t x = run.x.first; x < run.x.end; ++x) {
    if (Page::Slot(x) == 0) page = map.Find(run.y, x);
    const uint64_t bit = Page::Bit(x);
    if (page && (page->ready & bit)) {
      rows.push_back(page->rows[Page::Slot(x)]);
      continue;
    }
    rows.push_back(
        Schedule(task, layer, run.y, x, page && (page->occupied & bit)));
    page = map.Find(run.y, x);
  }
}

void Pass::RequireDownPath(TaskState& task) {
  for (int layer = 1; !network_->architecture->layers[layer].up; ++layer) {
    // A page with stale cells is the task's own, so the table does not change.
    for (const auto& [key, page] : task.layer(layer).pages()) {
      while (const uint64_t stale = page->occupied & ~page->ready) {
        Schedule(task, layer, key.first,
                 (key.second << Page::kShift) + std::countr_zero(stale),
                 /*occupied=*/true);
      }
    }
  }
}

float* Pass::Schedule(TaskState& task, int layer, int64_t y, int64_t x,
                      bool occupied) {
  const Lattice& lattice = network_->architecture->lattice;
  const Layer& spec = network_->architecture->layers[layer];
  if (lattice.finite() && !lattice.Bounds(spec.level).Contains(y, x)) {
    return zeros_;
  }
  if (!spec.up && !occupied) return Blank(layer);

  CellMap& map = task.layer(layer);
  if (spec.up && map.pages().empty()) borrowed_.push_back(&map);
  Arena& arena = spec.up ? arena_ : task.arena();
  Page& page = map.Edit(y, x, arena);
  float*& row = page.rows[Page::Slot(x)];
  if (!(page.owned & Page::Bit(x))) row = arena.Allocate(spec.channels);
  page.owned |= Page::Bit(x);
  page.ready |= Page::Bit(x);
  work_[layer].cells.push_back({&task, y, x, row});
  return row;
}

float* Pass::Blank(int layer) {
  if (layer == 0) return zeros_;
  Work& work = work_[layer];
  if (work.blank == nullptr) {
    const Layer& spec = network_->architecture->layers[layer];
    const Box window = network_->phases[layer][0].window;
    work.blank = arena_.Allocate(spec.channels);
    RowBatch& batch = work.batches[0];
    batch.outputs.push_back(work.blank);
    for (const int input : spec.inputs) {
      batch.sources.insert(batch.sources.end(),
                           window.y.size() * window.x.size(), Blank(input));
    }
  }
  return work.blank;
}

void Pass::Plan(int layer) {
  const std::span<const Cell> cells = work_[layer].cells;
  const auto apart = [](const Cell& a, const Cell& b) {
    return b.x != a.x + 1 || b.y != a.y || b.task != a.task;
  };
  size_t first = 0;
  for (size_t end = 1; end <= cells.size(); ++end) {
    if (end < cells.size() && !apart(cells[end - 1], cells[end])) continue;
    PlanNeighbours(layer, cells.subspan(first, end - first));
    first = end;
  }
}

void Pass::PlanNeighbours(int layer, std::span<const Cell> cells) {
  const Layer& spec = network_->architecture->layers[layer];
  const auto phase = [&spec](const Cell& cell) {
    return spec.up ? 2 * (cell.y & 1) + (cell.x & 1) : 0;
  };
  const auto window = [&](const Cell& cell) {
    const Box offsets = network_->phases[layer][phase(cell)].window;
    const int64_t y = spec.up ? cell.y >> 1 : 2 * cell.y;
    const int64_t x = spec.up ? cell.x >> 1 : 2 * cell.x;
    return Box{{y + offsets.y.first, y + offsets.y.end},
               {x + offsets.x.first, x + offsets.x.end}};
  };
  // Their windows overlap, so each line of the union is looked up once.
  Box all = window(cells.front());
  all.x.end = window(cells.back()).x.end;
  lines_.clear();
  for (const int input : spec.inputs) {
    for (int64_t y = all.y.first; y < all.y.end; ++y) {
      Require(*cells.front().task, input, {y, all.x}, lines_);
    }
  }
  for (const Cell& cell : cells) {
    RowBatch& batch = work_[layer].batches[phase(cell)];
    batch.outputs.push_back(cell.row);
    const Span x = window(cell).x;
    for (size_t at = x.first - all.x.first; at < lines_.size();
         at += all.x.size()) {
      for (int64_t i = 0; i < x.size(); ++i) {
        batch.sources.push_back(lines_[at + i]);
      }
    }
  }
}

void Pass::Forward() {
  const int layers = std::ssize(work_);
  for (int layer = layers - 1; layer > 0; --layer) Plan(layer);
  for (CellMap* map : borrowed_) map->Clear();
  for (int layer = 1; layer < layers; ++layer) {
    const std::vector<Phase>& phases = network_->phases[layer];
    for (size_t phase = 0; phase < phases.size(); ++phase) {
      phases[phase].product.Forward(work_[layer].batches[phase]);
    }
  }
}

void Pass::Backward(const NetworkArrays& gradients) const {
  for (int layer = std::ssize(work_) - 1; layer > 0; --layer) {
    const std::vector<Phase>& phases = network_->phases[layer];
    const auto [weight, bias] = gradients.convolutions[layer - 1];
    for (size_t phase = 0; phase < phases.size(); ++phase) {
      phases[phase].product.Backward(work_[layer].batches[phase], weight, bias);
    }
  }
}

}  // namespace np
